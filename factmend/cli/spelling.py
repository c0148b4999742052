"""The library's messages name Python's arguments, and the command line has flags for them."""

import re
import shlex

_FLAGS = {
    "wins='first' or 'last'": "--wins first or --wins last",
    "replace=True drops what a named batch gave before: give a name": (
        "--replace drops what a named batch gave before: give a --name"
    ),
    "as llm= or --llm": "with --llm",
    "kind='entity' or 'relation'": "--kind entity or --kind relation",
    **{f"the {name} option": f"--{name}" for name in ("sheet", "columns", "wide")},
    "leave strict off": "leave --strict off",
    "`database`": "--database",
    "name_property": "--name-property",
    "id_property": "--id-property",
    "with source_database": "with --source-database",
    "a `graph`": "a --graph",
    "The option ": "The option --",
    "add some, or give a file": "add some with 'factmend checks --add FILE', or give a file",
    "run them apart": "run 'factmend check'",
}
# In a file these are columns, and keep their names.
_FLAGS_OF_EDIT = {
    "old_object": "--old-object",
    "the op 'set'": "--op set",
    "the op 'add'": "--op add",
    "the op 'lift'": "--op lift",
    "or 'add'": "or --op add",
}
_COLUMNS = re.compile(r"\bcolumns='(.*?)'(?!\w)")


def with_flags(problem: str, command: str = "") -> str:
    flags = _FLAGS | _FLAGS_OF_EDIT if command == "edit" else _FLAGS
    problem = _COLUMNS.sub(lambda found: f"--columns {shlex.quote(found[1])}", problem)
    return re.sub("|".join(map(re.escape, flags)), lambda found: flags[found[0]], problem)
