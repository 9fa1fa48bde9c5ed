"""The verbs that read a corpus."""

from pathlib import Path
from typing import Annotated, Any

import typer

import mediastorm
from mediastorm.cli.flags import RUN_FLAGS, Inputs, with_flags

Output = Annotated[Path, typer.Option("--output", "-o", metavar="STUDY", help="Folder for the study.")]


def demo(
    output: Output = Path("demo-study"), seed: Annotated[int, typer.Option(min=0, help="Picks the corpus.")] = 0
) -> None:
    """Find the storms that were planted in a simulated corpus."""
    from mediastorm.cli import printing
    from mediastorm.corpus.simulator import Scenario, simulate

    print("This corpus is simulated. Every headline, name and outlet in it is invented.\n")
    simulation = simulate(Scenario(seed=seed))
    study = mediastorm.run(
        simulation.articles,
        output,
        outlets=simulation.outlets,
        on_audit=printing.warnings,
    )
    printing.outcome(study)
    printing.planted(simulation.storms)


@with_flags("totals", "config", "reading", "storms")
def check(inputs: Inputs, **keywords: Any) -> None:
    """Audit a corpus. This shows its outlets, gaps and duplicates, and whether it can hold a storm."""
    from mediastorm.cli import printing

    printing.audit(mediastorm.check(inputs, **keywords))


@with_flags(*RUN_FLAGS)
def run(inputs: Inputs, output: Output, **options: Any) -> None:
    """Find a corpus's stories and storms. A rerun skips what is up to date."""
    from mediastorm.cli import printing

    study = mediastorm.run(inputs, output, on_audit=printing.warnings, **options)
    if study.manifest.until == "stories":
        print(f"{study.stories.height:,} stories are in {output}.")
    else:
        printing.outcome(study)
