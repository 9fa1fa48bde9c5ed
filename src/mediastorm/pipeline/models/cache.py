"""What a model made of each text. It is costly, so it is keyed by nothing but the model and the text."""

import json
import sqlite3
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import xxhash

from mediastorm.corpus.duplicates import content_hash
from mediastorm.errors import InputError
from mediastorm.pipeline.models.runner import Made, ModelRunner
from mediastorm.progress import duration
from mediastorm.workers import Workers

FIRST_TEXTS = 16
SAVE_SECONDS = 15  # aimed at; a killed run loses no more than the texts in hand
TELLING_SECONDS = 2  # a shorter batch says too little about the pace
Texts = Callable[[], pl.Series]


@dataclass(frozen=True)
class ModelCache:
    file: Path

    @classmethod
    def of(cls, folder: Path, kind: str, identity: str | bytes) -> "ModelCache":
        folder.mkdir(parents=True, exist_ok=True)
        digest = xxhash.xxh3_128_hexdigest(identity.encode() if isinstance(identity, str) else identity)
        file = folder / f"{kind}-{digest}.sqlite"
        with closing(sqlite3.connect(file, timeout=60)) as database:
            damaged = _is_damaged(database)
        if damaged:
            file.unlink()
        return cls(file)

    def read(self, texts: pl.Series) -> list[bytes]:
        keys = _keys(texts).to_list()
        with self._open() as database:
            found = dict(database.execute(f"select key, value {_AMONG}", [json.dumps(keys)]))
        return [found[key] for key in keys]

    def fill(self, job: str, parts: Sequence[Texts], runner: ModelRunner, workers: Workers) -> None:
        """Make and save a value for each text that has none. Once the pace is known, say how long the rest takes."""
        with self._open() as database:
            lacking = [(part, keys) for part in parts if len(keys := _lacking(database, part())["key"])]
            left = pl.concat([keys for _, keys in lacking]).n_unique() if lacking else 0
            size, started = FIRST_TEXTS, deque[tuple[pl.Series, Callable[[], Made]]]()

            def save_oldest() -> None:
                nonlocal size, left
                keys, made = started.popleft()
                values, seconds = made()
                with database:
                    database.executemany("insert or ignore into made values (?, ?)", zip(keys, values, strict=True))
                left, pace = left - len(keys), max(seconds, 1e-6) / len(keys)
                size = max(min(4 * len(keys), int(SAVE_SECONDS / pace)), 1)
                if seconds >= TELLING_SECONDS and left:
                    workers.progress.say(
                        f"{job}: {left:,} texts to go, about {duration(left * pace / runner.lanes(workers))}"
                    )

            for part, _ in lacking:
                waiting = _lacking(database, part())
                for keys, _ in started:  # another partition can have the same texts
                    waiting = waiting.filter(~pl.col("key").is_in(keys.implode()))
                while waiting.height:
                    chunk, waiting = waiting[:size], waiting[size:]
                    started.append((chunk["key"], runner.start(chunk["text"].to_list(), workers)))
                    while len(started) >= 2 * runner.lanes(workers) - 1:  # spare batches keep all workers busy
                        save_oldest()
            while started:
                save_oldest()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.file, timeout=60)) as database:
                database.execute("create table if not exists made (key integer unique, value blob)")
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.file}: {error}. Check the free space, or delete it if it is damaged.") from None


_AMONG = "from made where key in (select value from json_each(?))"


def _is_damaged(database: sqlite3.Connection) -> bool:
    """SQLite notices a file that was cut short as soon as it reads the schema."""
    try:
        database.execute("select * from sqlite_master").fetchall()
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
    return False


def _keys(texts: pl.Series) -> pl.Series:
    return content_hash(texts).reinterpret(signed=True)


def _lacking(database: sqlite3.Connection, texts: pl.Series) -> pl.DataFrame:
    """Return the distinct texts with no value, in the order of their hashes: any run of them is a fair sample."""
    distinct = pl.DataFrame({"key": _keys(texts), "text": texts}).unique("key").sort("key")
    known = [key for (key,) in database.execute(f"select key {_AMONG}", [json.dumps(distinct["key"].to_list())])]
    return distinct.filter(~pl.col("key").is_in(known))
