"""The verbs that use labels."""

from pathlib import Path
from typing import Annotated, Any

import typer

import mediastorm
from mediastorm.cli.flags import with_flags

Articles = Annotated[Path | None, typer.Option(metavar="FOLDER", help="SemEval's downloaded articles, for its table.")]
MODEL = ("model", "full_precision", "head_tokens", "tail_tokens", "encoding")


@with_flags("config", "reading", "lexical", "stories", "neural", "paper", "pair_language")
def evaluate(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", help="A study, articles, or rated pairs.")],
    labels: Annotated[str | None, typer.Option(metavar="COLUMN", help="Your stories. Leave it out for pairs.")] = None,
    tune: Annotated[bool, typer.Option("--tune", help="Choose the threshold on half, and score on the rest.")] = False,
    articles: Articles = None,
    **keywords: Any,
) -> None:
    """Score a method against your labels: B-cubed and pairwise F1 for stories, or Pearson's r for rated pairs."""
    _print(mediastorm.evaluate(inputs, labels, tune=tune, articles=articles, **keywords))


@with_flags("config", "training", *MODEL)
def train(
    pairs: Annotated[list[Path], typer.Argument(metavar="PAIRS...", help="Tables of rated pairs.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="New folder for the model.")],
    articles: Articles = None,
    translated: Annotated[Path | None, typer.Option(metavar="FILE", help="More pairs, never scored on.")] = None,
    test: Annotated[Path | None, typer.Option(metavar="FILE", help="Pairs to score on, instead of folds.")] = None,
    **keywords: Any,
) -> None:
    """Fine-tune a sentence-transformers model on rated pairs, as the storms paper does."""
    trained = mediastorm.train(pairs, output, articles=articles, translated=translated, test=test, **keywords)
    for heading, table in (
        ("Held-out r over seeds (Table 1)", trained.seeds),
        ("Held-out r over folds (Table 3)", trained.ablation),
        ("Gain over the stock model, with a paired 95% bootstrap interval", trained.gain),
    ):
        print(heading)
        _print(table)
        print()
    print(f"The model, these tables and lengths.svg are in {output}. Use it with --model {output}")


def _print(table: Any) -> None:
    import polars as pl

    from mediastorm.cli import printing

    print(
        *printing.aligned(table.with_columns(pl.selectors.float().fill_nan(None).cast(pl.Decimal(scale=3)))), sep="\n"
    )
