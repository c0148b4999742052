"""The predicates and classes that say something other than a fact."""

from factmend.loaders.rdf.terms import FOAF, OWL, OWN, RDF, RDFS, SCHEMA, SKOS, TYPE

_SECURE_SCHEMA = "https://schema.org/"

# In order of preference for the label.
LABELS = (SKOS + "prefLabel", RDFS + "label", SCHEMA + "name", _SECURE_SCHEMA + "name")
ALIASES = (SKOS + "altLabel", SKOS + "hiddenLabel")
# These name a thing that has no better label, and are facts as well.
FACT_LABELS = (
    FOAF + "name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
)
FACT_ALIASES = (SCHEMA + "alternateName", _SECURE_SCHEMA + "alternateName")

PROPERTY_CLASSES = {RDF + "Property"} | {
    f"{OWL}{sort}Property"
    for sort in (
        *("Object", "Datatype", "Annotation", "Functional", "InverseFunctional"),
        *("Symmetric", "Asymmetric", "Transitive", "Reflexive", "Irreflexive"),
    )
}
# Only a property is the subject of these, and of the second kind it is the object too.
OF_A_PROPERTY = {RDFS + "domain", RDFS + "range"} | {
    f"{schema}{end}Includes" for schema in (SCHEMA, _SECURE_SCHEMA) for end in ("domain", "range")
}
BETWEEN_PROPERTIES = {RDFS + "subPropertyOf", OWL + "equivalentProperty", OWL + "inverseOf"}

_RESERVED = {TYPE, *LABELS, *ALIASES, *PROPERTY_CLASSES, *OF_A_PROPERTY, *BETWEEN_PROPERTIES}
_RESERVED |= {*FACT_LABELS, *FACT_ALIASES}
_NAMESPACES = (OWN, "http://www.wikidata.org/", "https://www.wikidata.org/", "http://wikiba.se/")


def is_reserved(iri: str) -> bool:
    """Whether a triple with this IRI in it may be read as more, or less, than a fact."""
    return iri in _RESERVED or iri.startswith(_NAMESPACES)
