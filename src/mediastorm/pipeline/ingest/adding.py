"""For `update`: further inputs join a study's articles. It keeps every version of an article, and counts one."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.corpus import rejects
from mediastorm.corpus.corrections import Changed, compare
from mediastorm.corpus.inputs import SMALLEST_COPY_BYTES, Input
from mediastorm.pipeline.ingest.partitions import Settled, store
from mediastorm.pipeline.ingest.pending import CONTENT, PendingArticles, days_of
from mediastorm.pipeline.ingest.reading import Given, read_pending
from mediastorm.pipeline.ingest.repair import corrections_of, whole_corpus
from mediastorm.settings import Reading
from mediastorm.storage.corpus import Corpus, scan_rejects
from mediastorm.storage.files import scan_table
from mediastorm.storage.folder import Folder
from mediastorm.storage.manifest import Manifest, Origin
from mediastorm.storage.origins import described
from mediastorm.workers import Workers

_CONTENT = pl.col("content")


def add_articles(
    folder: Folder, inputs: Sequence[Input], reading: Reading, workers: Workers, changed: Changed | None = None
) -> tuple[Corpus, Manifest]:
    """Return a study's corpus with the articles of some inputs, and a manifest of it."""
    given = described(folder, inputs)
    corpus, old = whole_corpus(folder, given, reading, workers)
    rewritten, others = _unread(given, old.inputs, again=changed == "corrections")
    if not rewritten and not others:
        return corpus, old
    before = corrections = corrections_of(old)
    with folder.scratch() as spill:
        pending = PendingArticles()
        for group in filter(None, (rewritten, others)):
            read, restates = read_pending(group, reading, spill, workers, partial=True), False
            if read.indexes:
                corrections, restates = _corrected(
                    corpus.index, corrections, pl.concat(read.indexes), group is rewritten, changed
                )
            read.rejects = rejects.unseen(read.rejects, scan_rejects(corpus.rejects_files), restates)
            pending.take(read)
        corpus, manifest = _merged(folder, corpus, pending, before, corrections, workers)
    added = (replace(origin, added=True) for _, origin in (*rewritten, *others))
    return corpus, replace(manifest, inputs=(*old.inputs, *added))


def _unread(given: Given, earlier: Sequence[Origin], again: bool) -> tuple[Given, Given]:
    """Return the files that have been written anew at an earlier input's place, and the other inputs to read."""
    latest = {Path(origin.file).resolve(): origin.xxh3_128 for origin in earlier if origin.file}
    hashes, rewritten, others = {origin.xxh3_128 for origin in earlier}, [], []
    for source, origin in given:
        if isinstance(source, Path) and source.resolve() in latest:
            if again or latest[source.resolve()] != origin.xxh3_128:
                rewritten.append((source, origin))
        elif again or origin.xxh3_128 not in hashes or (origin.bytes or 0) < SMALLEST_COPY_BYTES:
            others.append((source, origin))
        hashes.add(origin.xxh3_128)
    return rewritten, others


def _corrected(
    index: pl.DataFrame, earlier: pl.DataFrame, given: pl.DataFrame, same_place: bool, changed: Changed | None
) -> tuple[pl.DataFrame, bool]:
    """Return all corrections so far, and whether the input restates the study's articles.

    An old version counts again only if the user says so, or if a file that was corrected in place is changed back.
    """
    reversible = (pl.col("in_place") & same_place) | (changed == "corrections")
    kept = earlier.filter(~(reversible & _CONTENT.is_in(given["content"].implode())))
    if (given := given.join(kept, on="content", how="anti")).is_empty():
        return earlier, True
    held = index.join(earlier, on="content", how="anti", maintain_order="left") if earlier.height else index
    found = compare(held, given, same_place, changed)
    return pl.concat([kept, found.corrections.with_columns(in_place=same_place)]), found.restates


def _merged(
    folder: Folder,
    corpus: Corpus,
    given: PendingArticles,
    before: pl.DataFrame,
    corrections: pl.DataFrame,
    workers: Workers,
) -> tuple[Corpus, Manifest]:
    """Store the new articles, and the new values of known ones. Partitions before the first change stay as they are."""
    index = corpus.index
    known = index.filter(_CONTENT.is_in(pl.concat([each["content"] for each in (index[:0], *given.indexes)]).implode()))
    is_known, state = _CONTENT.is_in(known["content"].implode()), pl.struct("content", "others").hash()
    new, amended = given.only(~is_known), given.only(is_known & ~state.is_in(known.select(state).to_series().implode()))
    recounted = index.join(pl.concat([before, corrections]).unique(keep="none"), on="content", how="semi")
    first_day = pl.concat(each["day"] for each in (index[-1], recounted, *new.indexes, *amended.indexes)).sort()[0]
    first = int(np.searchsorted(corpus.starts, max(index["day"].search_sorted(first_day, "right") - 1, 0), "right")) - 1

    # An amended row's `others` has to change, so that its partition gets a new name and is written again.
    marks = pl.concat([index[:0].drop("first_copy"), *amended.indexes]).group_by("content").agg(mark=pl.sum("others"))
    for file, start, end in zip(
        corpus.partitions[first:], corpus.starts[first:], corpus.starts[first + 1 :], strict=False
    ):
        own = index[start:end].drop("first_copy").join(marks, on="content", how="left", maintain_order="left")
        new.indexes.append(own.with_columns(pl.col("others") + pl.col("mark").fill_null(0)).drop("mark"))
        new.parts.append((days_of(own), scan_table(file).with_columns(own["content"].alias(CONTENT))))
    new.samples = [*new.samples, corpus.sample()]
    new.size += sum(file.stat().st_size for file in corpus.partitions)
    sizes, kept = np.diff(corpus.starts[: first + 1]).tolist(), index[: corpus.starts[first]]
    settled = Settled(corpus.partitions[:first], sizes, kept, corpus.rejects_files, corrections)
    return store(folder, new, workers, settled, amended.parts)
