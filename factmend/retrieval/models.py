"""Loading any Hugging Face model: on the best device, quietly, and with a plain error."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from factmend.errors import ModelError


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@contextmanager
def loading(name: str) -> Iterator[None]:
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except ModelError:
        raise
    # The hub's client, the tokenizers and the weights' readers share no root for their errors.
    except Exception as error:
        raise ModelError(_explain(name, error)) from error
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def _explain(name: str, error: Exception) -> str:
    if isinstance(error, OSError) and not Path(name).is_dir():
        return (
            f"The model {name!r} is neither a folder nor to be had from the Hugging Face Hub: "
            "check its name, your connection and, for a gated model, HF_TOKEN."
        )
    reason = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
    return f"The model {name!r} cannot be loaded ({reason}): choose another."


def model_file(name: str, file: str) -> str:
    """The path of one file of a model. The hub is asked only if it has never been downloaded."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(name, file), str):
        return cached
    try:
        return str(hf_hub_download(name, file))
    except Exception as error:
        raise ModelError(
            f"The encoder {name!r} could not be downloaded from the Hugging Face Hub: "
            "check your connection, or copy it into the folder that HF_HOME names."
        ) from error
