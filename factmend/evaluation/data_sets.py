"""Which benchmark a file of data belongs to, by the fields of its first record."""

import os
from enum import StrEnum

from factmend.errors import InputError
from factmend.loaders.parquet import is_parquet, parquet_objects
from factmend.loaders.textfile import TextFile, located
from factmend.loaders.wikicontradict import is_wikicontradict, records_of


class Benchmark(StrEnum):
    MQUAKE = "MQuAKE"
    HOTPOTQA = "HotpotQA"
    WIKICONTRADICT = "WikiContradict"


def benchmark_of(data: str) -> Benchmark:
    """MQuAKE may be a folder or a name too, so its loader is left to explain all else."""
    if not os.path.isfile(os.path.expanduser(data)):  # noqa: PTH111, PTH113 (Path's raise)
        return Benchmark.MQUAKE
    path = located(data)
    try:
        records = parquet_objects(path, data) if is_parquet(path) else records_of(TextFile.at(data))
        fields = next((set(record) for _, record in records), set())
    except InputError:
        return Benchmark.MQUAKE
    if is_wikicontradict(fields):
        return Benchmark.WIKICONTRADICT
    is_hotpot = "question" in fields and fields & {"_id", "supporting_facts", "context"}
    return Benchmark.HOTPOTQA if is_hotpot else Benchmark.MQUAKE
