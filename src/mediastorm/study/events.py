"""The vectors of a study that was run with `--method events`, as users read them."""

import datetime as dt
import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source
from threadpoolctl import threadpool_limits

from mediastorm.errors import InputError
from mediastorm.events.evaluation import Evaluation, evaluate_period
from mediastorm.events.features import KINDS, UNEMBEDDED, kind_of, name_of
from mediastorm.events.network import Network
from mediastorm.events.overlap import weighted_entities
from mediastorm.events.periods import period_of
from mediastorm.events.representations import REPRESENTATIONS, fit_network, represent, split_events
from mediastorm.events.searching import likeness, neighbours_of, spellings_of
from mediastorm.events.space import Space, without_pool
from mediastorm.pipeline.stories.events import FEATURES, SPACE, calendar_of, in_period, load_space, sample_of
from mediastorm.report.exports import write_table
from mediastorm.settings import Embedding, Settings, Triplets
from mediastorm.storage.corpus import Corpus
from mediastorm.storage.files import scan_table
from mediastorm.study.delivery import deliver
from mediastorm.study.results import Study
from mediastorm.workers import start_workers

COMPARED_NEIGHBOURS = 5


class Events:
    """`study.events`. Entities are given as a name, in any case, or as `kind:name`."""

    def __init__(self, study: Study) -> None:
        tables = {name: study.manifest.file(name) for name in study.manifest.tables}
        self._spaces = {name.removeprefix(SPACE): file for name, file in tables.items() if name.startswith(SPACE)}
        if not self._spaces:
            raise InputError(f"{study.path} has no entity vectors. Run it with --method events.")
        self._study, self._settings = study, study.settings.embedding
        calendar = calendar_of(Corpus.of(study.manifest), self._settings.embedding_period)
        self._features = {name: [tables[f"{FEATURES}{part}"] for part in parts] for name, _, parts in calendar.rows()}
        self._network = functools.cache(self._train_network)
        self.periods: list[str] = calendar["period"].to_list()

    def neighbours(
        self, entity: str, period: str | None = None, most: int = 10, kind: str | None = None
    ) -> pl.DataFrame:
        """Return the entities that are nearest to one in a period: by default, the last in which it has a vector."""
        found = self._find(entity, self._chosen(period))
        return self._neighbours(*list(found.items())[-1], most, kind)

    def history(self, entity: str, most: int = 10, kind: str | None = None) -> pl.DataFrame:
        """Return an entity's neighbours in each period. One is `new` if the period before did not list it."""
        parts = [self._neighbours(*each, most, kind) for each in self._find(entity, self.periods).items()]
        both = pl.concat_str("kind", "name", separator=":")
        marked = [parts[0].with_columns(new=pl.lit(None, pl.Boolean))]
        for before, part in itertools.pairwise(parts):
            marked.append(part.with_columns(new=~both.is_in(before.select(both).to_series().implode())))
        return pl.concat(marked)

    def similar(self, article: str, most: int = 10, days: int = 30) -> pl.DataFrame:
        """Return the articles within some days that are most like the one with an id or URL, and what they share."""
        articles = self._study.scan("articles")
        asked = articles.filter((pl.col("article_id") == article) | (pl.col("url") == article)).head(1)
        if not (first_copy := asked.select(pl.coalesce("duplicate_of", "article_id")).collect().to_series().first()):
            raise InputError(f"no article has the id or URL {article!r}. Take one from the articles table.")
        files = [scan_table(file) for file in dict.fromkeys(file for own in self._features.values() for file in own)]
        own = pl.concat(files).filter(article_id=first_copy).collect()
        space = self._space(own.select(period_of(pl.col("day"), self._settings.embedding_period)).item())
        reach = dt.timedelta(min(days, 36_500))
        near = pl.col("day").is_between(own["day"][0] - reach, own["day"][0] + reach) & (
            pl.col("article_id") != first_copy
        )
        order: dict[str, Any] = {"by": ["similarity", "article_id"], "descending": [True, False]}
        parts = [
            likeness(own, file.filter(near).collect(), space, self._settings).sort(**order).head(most) for file in files
        ]
        best = pl.concat(parts).sort(**order).head(most)
        shown = articles.filter(pl.col("article_id").is_in(best["article_id"].implode()))
        found = shown.select("article_id", "date", "outlet", "title", "url").collect()
        return found.join(best, on="article_id").sort(**order)

    def entity_vectors(self, period: str | None = None) -> pl.DataFrame:
        """Return the entities' vectors, of one period or all. Vectors of two periods cannot be compared."""
        return pl.concat(self._entity_vectors(period))

    def article_vectors(self, period: str | None = None, representation: str = "ours") -> pl.DataFrame:
        """Return the counted articles' vectors. Ours also has `entities` and their `weights`: its sparse part."""
        return pl.concat(self._article_vectors(period, representation))

    def export(
        self,
        table: str,
        file: str | Path,
        period: str | None = None,
        representation: str = "ours",
        overwrite: bool = False,
    ) -> None:
        """Write the vectors of `articles` or `entities`, a period at a time."""
        if table not in ("articles", "entities"):
            raise InputError(f"there are no vectors of {table}. Give articles or entities.")

        def parts(*_pushdowns: object) -> Iterator[pl.DataFrame]:  # some formats read their rows twice
            return (
                self._entity_vectors(period) if table == "entities" else self._article_vectors(period, representation)
            )

        rows = register_io_source(parts, schema=next(parts()).schema)
        deliver(self._study.manifest, file, lambda partial: write_table(rows, partial, Path(file).suffix), overwrite)

    def evaluate(
        self, *, threads: int | None = None, progress: bool = True, scheduler: Any = None, **settings: Any
    ) -> Evaluation:
        """Train each period's network on its early events, and score all representations on its late ones."""
        chosen = Settings.of(settings, base=self._study.settings)
        if chosen.embedding != self._settings:
            raise InputError(
                "the entity vectors have other settings. Give these to `mediastorm run`, and evaluate then."
            )
        # Periods run side by side, and their products are too small to gain from more threads each.
        with threadpool_limits(1, "blas"), start_workers(threads, progress, scheduler) as workers:
            futures = [
                workers.executor.submit(_evaluate, name, files, self._spaces[name], self._settings, chosen.triplets)
                for name, files in self._features.items()
            ]
            evaluation = Evaluation.of(
                [future.result() for future in workers.progress.showing("Training and scoring", futures)]
            )
        if not evaluation.periods["articles"].sum():
            raise InputError("no article has an event. Add GDELT's mentions files, or run with --event-column.")
        if evaluation.scores.is_empty():
            period, reason = evaluation.periods.sort("articles").select("period", "left_out").row(-1)
            raise InputError(f"no period can be scored. In {period}, {reason}. Run with a longer --embedding-period.")
        return evaluation

    def report(
        self, evaluation: Evaluation, file: str | Path, entities: Sequence[str] = (), overwrite: bool = False
    ) -> None:
        """Write the paper's tables and figures as one page. `entities` are compared with and without the pool."""
        from mediastorm.report.embeddings import embeddings_page

        known = pl.concat([scan_table(file).drop_nulls("weight") for file in self._spaces.values()])
        counts = known.group_by("entity").agg(articles=pl.sum("in_period")).collect()
        counts = counts.select(kind_of(pl.col("entity")), name_of(pl.col("entity")), "articles")
        outlets = self._study.audit.outlets.select("outlet", "articles")
        page = embeddings_page(evaluation, counts, outlets, self.pool_effect(entities), self._settings)
        deliver(self._study.manifest, file, lambda partial: partial.write_text(page, encoding="utf-8"), overwrite)

    def pool_effect(self, entities: Sequence[str] = (), period: str | None = None) -> pl.DataFrame:
        """Return entities' neighbours with and without the pool: the paper's Table 4.

        By default these are the last period's commonest person, and the person who is known most from earlier ones.
        """
        asked = [self._find(entity, self._chosen(period)) for entity in entities]
        shared = [name for name in self._chosen(period) if all(name in found for found in asked)]
        if not shared:
            raise InputError("these entities have no period in common. Give fewer at a time.")
        space = self._space(name := shared[-1])
        persons = space.embedded.filter(pl.col("entity").str.starts_with("person:"), pl.col("in_period") > 0)
        usual = [
            persons.sort(-by, "entity")["entity"].first()
            for by in (pl.col("in_period"), pl.col("articles") / pl.col("in_period"))
        ]
        alone = without_pool(sample_of(self._features[name], name, self._settings), space, self._settings)
        parts = [
            neighbours_of(str(entity), trained, COMPARED_NEIGHBOURS).select(
                pl.lit(name).alias("period"),
                pl.lit(entity, pl.String).alias("entity"),
                pl.lit(trained is space).alias("pooled"),
                pl.all(),
            )
            for entity in dict.fromkeys([found[name] for found in asked] or usual)
            for trained in (alone, space)
        ]
        return pl.concat(parts)

    def _neighbours(self, period: str, entity: str, most: int, kind: str | None) -> pl.DataFrame:
        if kind and kind not in (kinds := [each for each in KINDS.values() if each not in UNEMBEDDED]):
            raise InputError(f"there is no kind of entity named {kind}. Give one of: {', '.join(kinds)}.")
        found = neighbours_of(entity, self._space(period), most, kind)
        return found.select(pl.lit(period).alias("period"), pl.lit(entity).alias("entity"), pl.all())

    def _find(self, written: str, periods: list[str]) -> dict[str, str]:
        """Return the entity that a name stands for in each period where it has a vector. Its commonest kind counts."""
        spellings = spellings_of(written)
        known = pl.concat([self._known(period) for period in periods])
        found = known.filter(pl.col("spelling").is_in(spellings)).collect()
        if found.is_empty():
            words = [word for word in spellings[0].partition(":")[2].split() if len(word) > 2]
            alike = known.filter(pl.col("entity").str.contains_any(words)).sort("in_period", "entity", descending=True)
            close = alike.select(pl.col("entity").unique(maintain_order=True).head(5)).collect().to_series()
            remedy = f"Did you mean {', '.join(close)}?" if len(close) else "`events export STUDY entities` lists them."
            raise InputError(f"{written!r} has no vector there: it is unknown or too rare. {remedy}")
        totals = found.group_by("spelling").agg(pl.sum("in_period")).sort("in_period", "spelling")
        return dict(found.filter(spelling=totals["spelling"][-1]).sort("period").select("period", "entity").rows())

    def _known(self, period: str) -> pl.LazyFrame:
        table = scan_table(self._spaces[period])
        embedded = table.drop_nulls("weight").select("entity", "in_period", period=pl.lit(period))
        return table.select("spelling", "entity").join(embedded, on="entity")

    def _entity_vectors(self, period: str | None) -> Iterator[pl.DataFrame]:
        for name in self._chosen(period):
            entity = pl.col("entity")
            yield self._space(name).embedded.select(
                pl.lit(name).alias("period"),
                kind_of(entity),
                name_of(entity),
                pl.col("in_period").alias("articles"),
                "vector",
            )

    def _article_vectors(self, period: str | None, representation: str) -> Iterator[pl.DataFrame]:
        if representation not in REPRESENTATIONS:
            raise InputError(f"there is no representation named {representation}. Give {' or '.join(REPRESENTATIONS)}.")
        trained = representation in ("network", "concatenation")
        networks = {name: self._network(name) if trained else None for name in self._chosen(period)}
        for name, network in networks.items():
            space = self._space(name)
            for file in self._features[name]:
                features = in_period([file], name, self._settings.embedding_period).collect()
                dense = represent(representation, features, space, network, self._settings).dense
                vectors = features.select("article_id", period=pl.lit(name), vector=pl.Series(dense))
                if representation == "ours":
                    sparse = weighted_entities(features, space).group_by("row")
                    lists = sparse.agg(entities="entity", weights=pl.col("weight") * self._settings.overlap_share**0.5)
                    vectors = vectors.with_row_index("row").join(lists, on="row", how="left", maintain_order="left")
                yield vectors.drop("row", strict=False)

    def _train_network(self, period: str) -> Network:
        space, triplets = self._space(period), self._study.settings.triplets
        features = sample_of(self._features[period], period, self._settings)
        train = split_events(features, space, self._settings, triplets.train_share).train
        if not (fitted := fit_network(train, space, triplets, self._settings.embedding_seed)):
            raise InputError(
                f"{period} has too few labels for the network. Give another --period, or take sif or ours."
            )
        return fitted[0]

    def _chosen(self, period: str | None) -> list[str]:
        if period is not None and str(period) not in self.periods:
            raise InputError(f"there is no period {period}. Give one of: {', '.join(self.periods)}.")
        return self.periods if period is None else [str(period)]

    def _space(self, period: str) -> Space:
        return load_space(self._spaces[period])


def _evaluate(period: str, files: list[Path], space: Path, embedding: Embedding, triplets: Triplets) -> Any:
    return evaluate_period(period, sample_of(files, period, embedding), load_space(space), embedding, triplets)
