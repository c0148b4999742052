"""The options that say how a source is read."""

from typing import Annotated, Any, Literal

from typer import Option


def _of(panel: str, metavar: str | None, help: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel=panel)


_FILES, _GRAPH = "Reading a file", "Reading a property graph from a Neo4j URL"

ReadAs = Annotated[
    Literal["sentences", "passages"] | None,
    _of(_FILES, None, "Keep prose as passages (the default), or read a fact a line.", "--as"),
]
Columns = Annotated[
    str | None,
    _of(_FILES, "LIST", "What they are, in order (subject,-,object) or by heading (subject=Name)."),
]
Wide = Annotated[
    bool | None,
    _of(_FILES, None, "An entity a row and a relation a column, or a fact a row.", "--wide/--long"),
]
Sheet = Annotated[str | None, _of(_FILES, "NAME", "The sheet of a workbook.")]
Dates = Annotated[
    Literal["dmy", "mdy"] | None, _of(_FILES, None, "Whether the day or the month comes first.")
]
Decimal = Annotated[Literal[".", ","] | None, _of(_FILES, None, "The decimal mark.")]
Language = Annotated[str | None, _of(_FILES, "TAG", "The language of RDF's labels, by default en.")]
Labels = Annotated[
    list[str] | None, _of(_GRAPH, "NAME", "Only nodes with this label. May be repeated.")
]
Types = Annotated[
    list[str] | None, _of(_GRAPH, "NAME", "Only relationships of this type. May be repeated.")
]
NameProperty = Annotated[str | None, _of(_GRAPH, "NAME", "The property that names a node.")]
IdProperty = Annotated[str | None, _of(_GRAPH, "NAME", "The property that tells nodes apart.")]
SourceDatabase = Annotated[str | None, _of(_GRAPH, "NAME", "The database to read.")]
