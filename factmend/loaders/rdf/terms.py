"""The terms of RDF, the vocabularies that have a meaning here, and how an IRI is an id."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

XSD = "http://www.w3.org/2001/XMLSchema#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
FOAF = "http://xmlns.com/foaf/0.1/"
SCHEMA, SECURE_SCHEMA = "http://schema.org/", "https://schema.org/"
DBPEDIA_ONTOLOGY, DBPEDIA_INFOBOX = "http://dbpedia.org/ontology/", "http://dbpedia.org/property/"
WIKIDATA = ("http://www.wikidata.org/", "https://www.wikidata.org/")
WIKIBASE = ("http://wikiba.se/ontology#", "http://wikiba.se/ontology-beta#")
# For what RDF has no word for, and for ids that are not IRIs.
OWN = "urn:factmend:"
OWN_ENTITY, OWN_RELATION, OWN_ROW = OWN + "entity:", OWN + "relation:", OWN + "row:"

TYPE = RDF + "type"
# rdflib's default is the file's own URL, which would give a moved file other entities.
BASE = "relative:/"

_WIKIDATA_ID = re.compile(
    r"https?://www\.wikidata\.org/(?:entity/|prop/(?:direct/)?)([QP][0-9]+|L[0-9]+(?:-[FS][0-9]+)?)"
)
_UNSAFE = re.compile(r"[^\w:.~-]+")


class Lexical(NamedTuple):
    """A literal as it is written. rdflib's own would respell it, and log each ill-typed one."""

    text: str
    language: str = ""
    datatype: str = ""


class Statement(NamedTuple):
    """A triple. A node is its IRI, or `_:` and a name that is unique within the file."""

    subject: str
    predicate: str
    object: str | Lexical
    line: int


def id_of(iri: str) -> str:
    """The IRI itself, unless it stands for a shorter id: Wikidata's are `Q42` and `P19`."""
    if iri.startswith((OWN_ENTITY, OWN_RELATION)):
        return unquote(iri.split(":", 3)[3]) or iri
    if "wikidata" in iri and (match := _WIKIDATA_ID.fullmatch(iri)):
        return match[1]
    return iri


def own_iri(namespace: str, id: str) -> str:
    """An IRI for any id, which `id_of` undoes."""
    return namespace + _UNSAFE.sub(lambda match: quote(match[0], safe=""), id)
