"""What turns texts into vectors: a model that the settings name, or the user's own object."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xxhash

from mediastorm.arrays import Array
from mediastorm.errors import InputError
from mediastorm.settings import Neural
from mediastorm.vectors.neural.choosing import Encoder
from mediastorm.vectors.neural.windows import Window


@dataclass(frozen=True)
class Identified:
    encoder: Encoder
    identity: str  # equal only for encoders that give the same vectors


def identify(neural: Neural, window: Window | None, own: Encoder | None, sample: Sequence[str]) -> Identified:
    """Load the model that the settings name. With no window, it reads as far as it was made to.

    An object of the user's is known by its name and a sample's vectors.
    """
    name, precise = str(neural.model), neural.full_precision
    if own is not None:
        return Identified(own, xxhash.xxh3_128_hexdigest(name.encode() + unit_vectors(own, sample).tobytes()))
    from mediastorm.vectors.neural import models, network

    model = models.load_model(name)
    identity = models.fingerprint(model)
    if window is None and not models.reads_tokens(model):
        return Identified(model, identity)
    window = window or Window(model.max_seq_length or 512, 0)
    models.check_window(model, window)
    identity += f"-{window.head}-{window.tail}" + "-full" * precise
    return Identified(network.Network(model, window, precise), identity)


def unit_vectors(encoder: Encoder, texts: Sequence[str]) -> Array:
    """Encode, check, and round to the half precision in which vectors are kept."""
    vectors = np.asarray(encoder.encode(list(texts)), np.float32)
    if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
        raise InputError(f"the encoder gave shape {vectors.shape} for {len(texts)} texts. Return a row for each.")
    if not np.isfinite(vectors).all():
        raise InputError("the encoder gave NaN or infinity. Try --full-precision, or check your own encoder.")
    return unit(vectors).astype(np.float16)


def unit(vectors: Array) -> Array:
    vectors = vectors.astype(np.float32)
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30))
