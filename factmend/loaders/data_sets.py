"""The published data sets, which are known by their records' fields."""

from types import ModuleType

from factmend.loaders import editing_sets, mquake


def data_set_of(record: object) -> ModuleType | None:
    """The loader whose `case_rows` reads records like this one, if there is one."""
    if not isinstance(record, dict):
        return None
    return next((loader for loader in (mquake, editing_sets) if loader.is_case(record)), None)
