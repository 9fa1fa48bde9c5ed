"""Time the tuned path against sentence-transformers in fp32 at batch 8, on the same model, texts and device.

Usage: python benchmarks/encoding.py [MODEL [ARTICLES]]

The texts are a sample of the labelled sets in MEDIASTORM_DATA. On a GPU, ask for some thousands.
"""

import os
import sys
import time
from pathlib import Path

import polars as pl
from accuracy import LABELLED
from measuring import hardware
from sentence_transformers import SentenceTransformer

from mediastorm.settings import BASE_MODEL, Settings
from mediastorm.vectors.neural.encoders import identify, unit, unit_vectors
from mediastorm.vectors.neural.windows import whole_text

ROUNDS = 2


def main(model: str = BASE_MODEL, articles: str = "64") -> None:
    folder = Path(os.environ["MEDIASTORM_DATA"]) / "labelled"
    sets = [pl.read_parquet(folder / f"{name}.parquet").select(whole_text()) for name in LABELLED]
    texts = pl.concat(sets).to_series().unique(maintain_order=True).sample(int(articles), seed=0).to_list()
    plain = SentenceTransformer(model).float()
    tuned = identify(Settings.of({"method": "semantic", "model": model}).neural, None, None, []).encoder
    paths = {
        "fp32 at batch 8": lambda some: plain.encode(some, batch_size=8),
        "the tuned path": lambda some: unit_vectors(tuned, some),
    }
    vectors, rates = {}, dict.fromkeys(paths, 0.0)
    for name, encode in [*paths.items()] * ROUNDS:  # the first round also pays for setting up each shape
        start = time.perf_counter()
        vectors[name] = unit(encode(texts))
        rates[name] = max(rates[name], len(texts) / (time.perf_counter() - start))
    (theirs, ours), (slow, fast) = vectors.values(), rates.values()
    print(f"{model} on {plain.device}; {hardware()}")
    print(*(f"{name}: {rate:.1f} articles a second" for name, rate in rates.items()), sep="\n")
    print(f"{fast / slow:.1f} times as fast; lowest cosine {(theirs * ours).sum(axis=1).min():.4f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
