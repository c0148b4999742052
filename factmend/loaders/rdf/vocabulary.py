"""The predicates and classes that say something other than a plain fact."""

from factmend.loaders.rdf.terms import (
    DBPEDIA_INFOBOX,
    DBPEDIA_ONTOLOGY,
    FOAF,
    OWL,
    OWN,
    RDF,
    RDFS,
    SCHEMA,
    SECURE_SCHEMA,
    SKOS,
    TYPE,
    WIKIBASE,
    WIKIDATA,
)


def schema_org(*names: str) -> tuple[str, ...]:
    return tuple(schema + name for name in names for schema in (SCHEMA, SECURE_SCHEMA))


# In order of preference.
LABELS = (SKOS + "prefLabel", RDFS + "label", *schema_org("name"))
ALIASES = (SKOS + "altLabel", SKOS + "hiddenLabel")
# These name a thing too, and stay facts.
FACT_LABELS = (
    FOAF + "name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
)
FACT_ALIASES = schema_org("alternateName")

# The object is an address. As an entity it would be named "index.html", or be a false namesake.
ADDRESSES = {
    OWL + "sameAs",
    *(FOAF + name for name in ("homepage", "page", "weblog", "isPrimaryTopicOf", "mbox", "phone")),
    *(FOAF + name for name in ("depiction", "img", "thumbnail", "logo")),
    *(DBPEDIA_ONTOLOGY + name for name in ("thumbnail", "wikiPageExternalLink")),
    *schema_org("url", "sameAs"),
}

PROPERTY_CLASSES = {RDF + "Property"} | {
    f"{OWL}{sort}Property"
    for sort in (
        *("Object", "Datatype", "Annotation", "Functional", "InverseFunctional"),
        *("Symmetric", "Asymmetric", "Transitive", "Reflexive", "Irreflexive"),
    )
}
# Only a property is the subject of these, and of the second kind it is the object too.
OF_A_PROPERTY = {RDFS + "domain", RDFS + "range", *schema_org("domainIncludes", "rangeIncludes")}
BETWEEN_PROPERTIES = {RDFS + "subPropertyOf", OWL + "equivalentProperty", OWL + "inverseOf"}
# What ontologies say of their properties, as of anything else.
REMARKS = {RDFS + "comment", SKOS + "definition", *schema_org("description")}

# What DBpedia knows of a thing's page, and not of the thing.
PAGE_DATA = {
    DBPEDIA_INFOBOX + "wikiPageUsesTemplate",
    *(
        f"{DBPEDIA_ONTOLOGY}wikiPage{part}"
        for part in ("ID", "RevisionID", "Length", "OutDegree", "WikiLink", "InterLanguageLink")
    ),
}

_RESERVED = {TYPE, *LABELS, *ALIASES, *PROPERTY_CLASSES, *OF_A_PROPERTY, *BETWEEN_PROPERTIES}
_NAMESPACES = (OWN, DBPEDIA_INFOBOX, *WIKIDATA, *WIKIBASE)


def is_reserved(iri: str) -> bool:
    """Whether a triple with this IRI in it may not be read as the fact that it states."""
    return iri in _RESERVED or iri in PAGE_DATA or iri.startswith(_NAMESPACES)
