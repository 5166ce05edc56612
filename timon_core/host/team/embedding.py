"""Turning text into vectors, on this machine. It needs the extra `search`."""

import functools
import importlib.util
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from timon_core.rules.errors import Unavailable, show

_MINILM = "Xenova/all-MiniLM-L6-v2"  # The default. fastembed does not list this copy itself.


def _check_installed() -> None:
    if importlib.util.find_spec("fastembed") is None:
        raise Unavailable(
            "The built-in index needs Timon's extra 'search', which is not installed.",
            f"In Timon's source folder, run `{shlex.quote(sys.executable)} -m pip install "
            "'.[search]'`.",
        )


def embed(texts: Sequence[str], model: str, cache: Path) -> list[bytes]:
    """Vectors of length 1, as 32-bit floats."""
    _check_installed()
    vectors = _loaded(model, cache).embed(texts, batch_size=16)
    return [(each / (each @ each) ** 0.5).astype("f4").tobytes() for each in vectors]


def nearest(wanted: bytes, vectors: Sequence[bytes], most: int) -> list[tuple[int, float]]:
    """The places of the closest vectors, each with its cosine."""
    import numpy

    query = numpy.frombuffer(wanted, "f4")
    scores = numpy.frombuffer(b"".join(vectors), "f4").reshape(-1, len(query)) @ query
    return [(int(place), round(float(scores[place]), 3)) for place in (-scores).argsort()[:most]]


@functools.lru_cache(maxsize=1)
def _loaded(model: str, cache: Path) -> Any:
    try:
        return _text_embedding()(model, cache_dir=str(cache))
    except Exception as error:  # Its downloads raise what their libraries do.
        raise Unavailable(
            f"The embedding model {show(model)} cannot be loaded: {error}",
            "Its first use downloads it from Hugging Face. Check the network, and the setting "
            "index.model.",
        ) from error


@functools.cache
def _text_embedding() -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    TextEmbedding.add_custom_model(
        _MINILM, PoolingType.MEAN, normalization=True, sources=ModelSource(hf=_MINILM), dim=384
    )
    return TextEmbedding
