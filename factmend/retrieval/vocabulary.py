"""Common words and well-known names: the whole words of the encoder's vocabulary."""

from functools import cache
from pathlib import Path

from factmend.errors import ModelError
from factmend.retrieval.encoder import DEFAULT_ENCODER
from factmend.retrieval.models import model_file

_FILE = "vocab.txt"


@cache
def common_words() -> frozenset[str]:
    """Only the list is read, not the model, and from the disk if it is there."""
    try:
        pieces = Path(model_file(DEFAULT_ENCODER, _FILE)).read_text(encoding="utf-8").split()
    except (ModelError, OSError, ValueError) as error:
        raise ModelError(
            f"The word list of {DEFAULT_ENCODER!r}, which tells a typo from another name, is not "
            "to be had from the Hugging Face Hub: check your connection, or write the name exactly."
        ) from error
    return frozenset(filter(str.isalpha, pieces))
