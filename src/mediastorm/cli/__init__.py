"""The command's entry point. It loads nothing before it can handle Ctrl-C."""


def main() -> None:
    """Run the command. Ctrl-C at any moment ends it quietly, with 130."""
    try:
        from mediastorm.cli.interrupts import quiet_interrupts

        with quiet_interrupts():
            from mediastorm.cli.command import run

            run()
    except KeyboardInterrupt:
        raise SystemExit(130) from None
