"""Fine-tuning a model on rated pairs, validating it, and keeping it in a folder."""

import copy
import dataclasses
import itertools
import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from mediastorm.arrays import Array
from mediastorm.corpus.rated import check_scorable, read_rated
from mediastorm.errors import InputError
from mediastorm.metrics.correlation import pearson, r_interval
from mediastorm.progress import Progress, duration
from mediastorm.settings import BASE_MODEL, Settings
from mediastorm.vectors.neural.choosing import TRAINING_RECORD, require_extra
from mediastorm.vectors.neural.folds import splits, unseen
from mediastorm.vectors.neural.windows import Window, whole_text

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

VARIANT = ("head", "tail", "translated")
TIMED_STEPS = 5
Split = tuple[pl.DataFrame, pl.DataFrame]


@dataclass(frozen=True)
class Trained:
    """A tuned model's folder, and its `predictions`: a row for each held-out pair of each variant, seed and fold."""

    path: Path
    predictions: pl.DataFrame

    @property
    def runs(self) -> pl.DataFrame:
        by_run = self.predictions.group_by(*VARIANT, "seed", "fold", maintain_order=True)
        return by_run.agg(pairs=pl.len(), r=pl.corr("tuned", "similarity"), stock_r=pl.corr("stock", "similarity"))

    @property
    def seeds(self) -> pl.DataFrame:
        """Table 1: the mean and maximum over seeds of r, itself a mean over folds."""
        chosen = self.runs.filter(_first_variant()).group_by("seed").agg(pl.mean("r", "stock_r"))
        return chosen.select(seeds=pl.len(), stock_r=pl.mean("stock_r"), mean_r=pl.mean("r"), max_r=pl.max("r"))

    @property
    def ablation(self) -> pl.DataFrame:
        """Table 3: for each variant the mean, maximum and standard deviation over folds of r, a mean over seeds."""
        folds = self.runs.group_by(*VARIANT, "fold", maintain_order=True).agg(pl.mean("r", "stock_r"))
        return folds.group_by(VARIANT, maintain_order=True).agg(
            folds=pl.len(), stock_r=pl.mean("stock_r"), mean_r=pl.mean("r"), max_r=pl.max("r"), sd=pl.std("r")
        )

    @property
    def gain(self) -> pl.DataFrame:
        """The first seed's gain in r over the stock model on all held-out pairs, with a paired 95% interval."""
        pooled = self.predictions.filter(_first_variant(), seed=0)
        tuned, stock, ratings = pooled.select("tuned", "stock", "similarity").to_numpy().T
        r, stock_r = float(pearson(tuned, ratings)), float(pearson(stock, ratings))
        low, high = r_interval(tuned, ratings, stock)
        return pl.select(pairs=pooled.height, stock_r=stock_r, r=r, gain=r - stock_r, low=low, high=high)


def train(
    pairs: object,
    output: str | Path,
    *,
    articles: str | Path | None = None,
    translated: object = None,
    test: object = None,
    config: str | Path | None = None,
    progress: bool = True,
    **settings: Any,
) -> Trained:
    """Fine-tune `model` on rated pairs, and save it in the folder `output`, which then serves as a `model`.

    `articles` is the folder of SemEval's downloaded articles. `translated` pairs are trained on and never scored.
    `test` pairs take the place of the folds.
    """
    chosen, path = Settings.of(settings, config), Path(output).expanduser()
    require_extra("sentence_transformers")
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise InputError(f"{path} exists, so it was left alone. Give a new or empty folder.")
    training, folder = chosen.training, Path(articles) if articles else None
    rated = _sides(read_rated(pairs, folder, training.pair_language, chosen.reading))
    extra = rated.clear() if translated is None else _sides(read_rated(translated, None, "all", chosen.reading))
    tested = None if test is None else _sides(read_rated(test, folder, training.pair_language, chosen.reading))

    def splits_with(more: pl.DataFrame) -> list[Split]:
        if tested is not None:
            return [(unseen(pl.concat([rated, more]), tested), tested)]
        return list(itertools.islice(splits(rated, more, training.folds), 1 if training.one_fold else None))

    window = Window(chosen.paper.head_tokens, chosen.paper.tail_tokens)
    plan = [(each, more.height > 0, splits_with(more)) for each, more in _variants(window, extra, training.ablation)]
    for learnt, held_out in plan[0][2]:
        check_scorable(held_out)
        if learnt.is_empty():
            raise InputError("every pair shares an article with the test pairs. Give other pairs to train on.")
    from mediastorm.report.lengths import length_plot
    from mediastorm.vectors.neural import models, network

    name = chosen.neural.model or BASE_MODEL
    stock = models.load_model(name)
    models.check_window(stock, window)
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}-") as work,
    ):
        made, tuner = Path(work, "model"), _Tuner(stock, chosen, Progress(progress))
        predictions: list[pl.DataFrame] = []
        keeps_first = training.one_fold or tested is not None
        tuner.left = sum(len(folds) for *_, folds in plan) * training.seeds + (not keeps_first)
        for each, with_translated, folds in plan:
            for fold, (learnt, held_out) in enumerate(folds, 1):
                before = tuner.cosines(copy.deepcopy(stock), held_out, each)
                for seed in range(training.seeds):
                    model = tuner.tuned(learnt, each, seed)
                    if keeps_first and not predictions:
                        model.save(str(made), create_model_card=False)
                    run = {"head": each.head, "tail": each.tail, "translated": with_translated, "seed": seed}
                    scores = {"stock": before, "tuned": tuner.cosines(model, held_out, each)}
                    predictions.append(
                        held_out.select("first_id", "second_id", "similarity", **run, fold=fold, **scores)
                    )
        if not keeps_first:
            tuner.tuned(pl.concat([rated, extra]), window, 0).save(str(made), create_model_card=False)

        trained = Trained(path, pl.concat(predictions))
        texts = pl.concat([rated["first"], rated["second"]]).unique(maintain_order=True)
        lengths = network.words_in_window(stock, texts.to_list(), window)
        (made / "lengths.svg").write_bytes(length_plot(lengths).render(".svg"))
        lengths.write_csv(made / "lengths.csv")
        for table in ("predictions", "runs", "seeds", "ablation", "gain"):
            getattr(trained, table).write_csv(made / f"{table}.csv")
        record = {"model": name, "pairs": rated.height, "translated": extra.height, "test": tested is not None}
        record |= dataclasses.asdict(window) | dataclasses.asdict(training)
        (made / TRAINING_RECORD).write_text(json.dumps(record, indent=1), encoding="utf-8")
        if path.exists():
            path.rmdir()
        made.rename(path)
    return trained


@dataclass
class _Tuner:
    stock: "SentenceTransformer"
    settings: Settings
    progress: Progress
    left: int = 0  # trainings

    def tuned(self, pairs: pl.DataFrame, window: Window, seed: int) -> "SentenceTransformer":
        from mediastorm.vectors.neural.tuning import fine_tune

        model, self.left = copy.deepcopy(self.stock), self.left - 1
        fine_tune(model, pairs, window, self.settings, seed, self._timed)
        return model

    def cosines(self, model: "SentenceTransformer", pairs: pl.DataFrame, window: Window) -> Array:
        from mediastorm.vectors.neural.network import Network

        network = Network(model, window, self.settings.neural.full_precision)
        products: Array = network.encode(pairs["first"].to_list()) * network.encode(pairs["second"].to_list())
        return products.sum(axis=1)  # type: ignore[no-any-return]

    def _timed(self, steps: Sequence[Array]) -> Iterator[Array]:
        start = time.perf_counter()
        for done, step in enumerate(self.progress.showing("Training", steps)):
            if done == TIMED_STEPS:
                seconds = (time.perf_counter() - start) / done * (len(steps) * (self.left + 1) - done)
                self.progress.say(f"This training and {self.left} more will take about {duration(seconds)}")
            yield step


def _sides(pairs: pl.DataFrame) -> pl.DataFrame:
    texts = {"first": whole_text("title1", "text1"), "second": whole_text("title2", "text2")}
    return pairs.with_columns(**texts).select(*texts, "similarity", "first_id", "second_id").sort(pl.all())


def _variants(window: Window, translated: pl.DataFrame, ablation: bool) -> list[tuple[Window, pl.DataFrame]]:
    """The rows of Table 3: the chosen window, an even split, the head alone, and no translations."""
    size = len(window)
    windows = [window, Window(size - size // 2, size // 2), Window(size, 0)] if ablation else [window]
    plain = [(window, translated.clear())] if ablation and translated.height else []
    return [(each, translated) for each in dict.fromkeys(windows)] + plain


def _first_variant() -> pl.Expr:
    return pl.all_horizontal(pl.col(VARIANT) == pl.col(VARIANT).first())
