"""The planner's own weights as one safetensors file, in half precision."""

import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from factmend.engine.encoder.bert import shared_bert
from factmend.engine.encoder.header import Header, not_weights, read_header
from factmend.engine.encoder.network import Network
from factmend.errors import ModelError
from factmend.retrieval.models import best_device


def load(path: Path) -> Network:
    read_header(path)
    # Making a network draws random numbers, which are the caller's.
    with torch.random.fork_rng(devices=[]):
        network = Network(shared_bert(best_device()))
    try:
        stored = load_file(path)
        with torch.no_grad():
            for name, weight in network.own_weights().items():
                weight.copy_(stored[name])
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise not_weights(path) from error
    return network


def write(path: Path, network: Network, header: Header) -> None:
    """An interruption leaves the old file or the new one."""
    weights = {name: w.detach().half().cpu() for name, w in network.own_weights().items()}
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(save(weights, {"factmend": json.dumps(asdict(header))}))
        draft.replace(path)
    except OSError as error:
        raise ModelError(f"Cannot write {path} ({error.strerror}): choose another file.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
