"""A literal as a text, a number or a date."""

import re

from factmend.graph.values import Kind, Literal, as_date
from factmend.loaders.cells import typed_number
from factmend.loaders.rdf.terms import SCHEMA, SECURE_SCHEMA, XSD

_NUMBERS = (
    *("decimal", "double", "float", "integer", "long", "int", "short", "byte"),
    *("positiveInteger", "negativeInteger", "nonPositiveInteger", "nonNegativeInteger"),
    *("unsignedLong", "unsignedInt", "unsignedShort", "unsignedByte"),
)
_DATES = ("gYear", "gYearMonth", "date", "dateTime", "dateTimeStamp")
_KINDS = {XSD + name: Kind.NUMBER for name in _NUMBERS} | {XSD + name: Kind.DATE for name in _DATES}
_KINDS |= {
    schema + name: Kind.DATE if "Date" in name else Kind.NUMBER
    for schema in (SCHEMA, SECURE_SCHEMA)
    for name in ("Date", "DateTime", "Number", "Integer", "Float")
}
# DBpedia's datatypes are units, such as `usDollar`.
_UNITS = "http://dbpedia.org/datatype/"
_ZONE = re.compile(r"(Z|[+-][0-9]{2}:[0-9]{2})\Z")


def literal(text: str, datatype: str) -> Literal:
    """What does not fit its type is a text."""
    kind = _KINDS.get(datatype)
    if (kind is Kind.NUMBER or datatype.startswith(_UNITS)) and (number := typed_number(text)):
        return number
    # XSD lets a day, month or year carry a time zone. Here only a time of day has one.
    if kind is Kind.DATE and (date := as_date(text if "T" in text else _ZONE.sub("", text))):
        return date
    return Literal(Kind.TEXT, text)
