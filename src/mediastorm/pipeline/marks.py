"""The table of what the analyses need to know of each counted article: its topics, and whether it is wire copy."""

from pathlib import Path

import numpy as np
import polars as pl

from mediastorm.pipeline.context import Run
from mediastorm.pipeline.topics import infer_topics, start_fitting
from mediastorm.pipeline.vectors import count_words, vectorise
from mediastorm.pipeline.wire import find_wire_copy
from mediastorm.storage.files import load, save_table, scan_table


def mark_articles(run: Run) -> dict[str, Path]:
    counts, vectors = count_words(run), vectorise(run)
    # Fitting takes one core, so the others look for wire copy meanwhile.
    model = start_fitting(run, counts)
    wire = find_wire_copy(run, vectors)
    shares = infer_topics(run, model, counts)
    marks = run.folder.table(__name__, "marks", *shares, *wire)
    if not marks.exists():
        copies = np.concatenate([load(file, np.ndarray) for file in wire])
        save_table(marks, pl.concat(map(scan_table, shares)).collect().with_columns(wire=copies), "zstd")
    return {"topic_terms": model.terms, "marks": marks}
