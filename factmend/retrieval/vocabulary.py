"""Common words and well-known names: the whole words of the encoder's vocabulary."""

from functools import cache
from pathlib import Path

from factmend.errors import ModelError
from factmend.retrieval.encoder import DEFAULT_ENCODER

_FILE = "vocab.txt"


@cache
def common_words() -> frozenset[str]:
    """Only the list is read, not the model, and from the disk if it is there."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        path = try_to_load_from_cache(DEFAULT_ENCODER, _FILE)
        if not isinstance(path, str):
            path = hf_hub_download(DEFAULT_ENCODER, _FILE)
        pieces = Path(path).read_text(encoding="utf-8").split()
    # The hub's client and the HTTP library under it share no root for their errors.
    except Exception as error:
        raise ModelError(
            f"The word list of {DEFAULT_ENCODER!r}, which tells a typo from another name, is not "
            "to be had from the Hugging Face Hub: check your connection, or write the name exactly."
        ) from error
    return frozenset(filter(str.isalpha, pieces))
