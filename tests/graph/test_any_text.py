"""Text is only ever data, and a Neo4j database's other contents are left alone."""

import uuid

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import factmend
from factmend import FactmendError, MergeConflict
from factmend.loaders.text import MAX_TEXT
from tests.graph.histories import WORLD, copy_to, everything, grow, read

PIECES = [
    *(
        "'",
        '"',
        "`",
        "``",
        "\\",
        "\\'",
        "\\u0027",
        "\\n",
        "$x",
        "$graph",
        ":graph",
        "?1",
        "%",
        "%s",
    ),
    *("{}", "{0}", "{x: 1}", "[", "]", "*", "_", ";", "--", "//", "/*", "*/", "null", "<b>"),
    "'); DROP TABLE records; --",
    '" OR ""="',
    "'}) MATCH (n) RETURN n //",
    "`) CALL db.labels() //",
    *("🧵", "👩‍👩‍👧", "\U0010fffd", "e\u0301", "ß", "İ", "漢字", "עברית"),
]
# Branches, tags and graphs take only printable names. Labels and notes take more.
PRINTABLE = [piece for piece in PIECES if piece.isprintable()]
EXAMPLES = {
    "everything": (" ".join([*PIECES, "a\nb\tc\u2028d"]), "".join(PRINTABLE)[:190]),
    "long": (("'`\\🧵$x{}%\" " * MAX_TEXT)[: MAX_TEXT - 20] + ".", "🧵" * 190),
}


def texts(pieces):
    return st.lists(st.sampled_from(pieces), min_size=1, max_size=6).map("".join)


def said(fact):
    parts = (fact.subject, fact.relation, fact.object)
    return [*(p.label for p in parts), *(p.id for p in parts), fact.source, fact.note]


def go_round(target, folder, text, name):
    """Every field that takes text gets it, with a mark that keeps the fields apart."""
    subject, relation, loaded, ours, theirs = (f"{text}{mark}" for mark in "srloT")
    # Ids and checks are kept on one line.
    line = " ".join(text.split())
    ids = [f"{mark}{line}"[:400].strip() for mark in "SRO"]
    source, note, message, batch, author = (f"{mark}{text}" for mark in "12345")
    branch, tag, question, answer = f"{name}b", f"{name}t", f"{line[:1000]}?", f"{line}a"
    target = target | {"graph": f"{name}{uuid.uuid4().hex[:10]}"}
    columns = ["subject", "relation", "object"]
    columns += [*(f"{column}_id" for column in columns), "source", "note"]
    cells = [subject, relation, loaded, *ids, source, note]

    with factmend.connect(**target, author=author) as kb:
        load = kb.load([dict(zip(columns, cells, strict=True))], name=batch, message=message)
        assert list(map(said, kb.get(subject, relation))) == [cells]
        kb.tag(tag)
        kb.add_checks({question: answer})
        kb.branch(branch).edit(subject, relation, theirs, source=source, note=note)
        kb.edit(subject, relation, ours, old_object=loaded)
        with pytest.raises(MergeConflict) as raised:
            kb.merge(branch)
        merge = kb.merge(branch, resolve={raised.value.conflicts[0]: "theirs"})
        assert merge.message == f"Merge {branch}"
        (change,) = kb.diff(tag)
        assert [fact.object.label for fact in (*change.before, *change.after)] == [loaded, theirs]
        kb.revert(merge, message=message)
        assert kb.verify().problems == []
        whole = everything(kb)
        file = {"target": folder / f"{uuid.uuid4().hex}.db", "graph": name, "auth": None}
        copy_to(kb, file)

    back = target | {"graph": f"{name}{uuid.uuid4().hex[:10]}"}
    with factmend.connect(**file) as kb:
        copy_to(kb, back)
    assert read(back) == whole
    with factmend.connect(**back) as kb:
        assert (kb.tags(), sorted(kb.branches())) == ({tag: load.id}, sorted([branch, "main"]))
        assert list(map(said, kb.at(tag).facts())) == [cells]
        assert [fact.object.label for fact in kb.facts()] == [ours]
        (edited,) = kb.at(branch).get(subject, relation)
        assert (edited.object.label, edited.source, edited.note) == (theirs, source, note)
        assert [(c.question, c.expected) for c in kb.checks()] == [(question, (answer,))]
        first = kb.history(subject, relation)[-1].commit
        assert (first.name, first.message, first.author) == (batch, message, author)


@pytest.mark.parametrize("example", EXAMPLES)
def test_hostile_text_comes_back_as_it_went_in(target, tmp_path, example):
    go_round(target, tmp_path, *EXAMPLES[example])


@settings(max_examples=5, phases=[Phase.generate])
@given(text=texts(PIECES), name=texts(PRINTABLE))
def test_any_mix_of_it_does(new_target, tmp_path_factory, text, name):
    go_round(new_target(), tmp_path_factory.mktemp("text"), text, name)


@pytest.fixture
def label(cypher):
    """Of a user's own nodes, which have a constraint and an index."""
    label = f"Test{uuid.uuid4().hex}"
    cypher(f"CREATE CONSTRAINT {label}_one FOR (n:{label}) REQUIRE n.number IS UNIQUE")
    cypher(f"CREATE INDEX {label}_address FOR (n:{label}) ON n.address")
    yield label
    cypher(f"MATCH (n:{label}) DETACH DELETE n")
    cypher(f"DROP CONSTRAINT {label}_one IF EXISTS")
    cypher(f"DROP INDEX {label}_address IF EXISTS")


def test_a_users_nodes_relationships_and_indexes_are_untouched(
    neo4j_kb, neo4j_target, cypher, label, small_pages, tmp_path
):
    kb, graph = neo4j_kb, neo4j_target["graph"]
    new = kb.load([("Passing", "r", "1999")])
    # Each copies the properties of one of factmend's nodes or facts, and hangs on to the node.
    cypher(
        "MATCH (s:FactmendEntity {graph: $graph})-[f]->(o) UNWIND [[1, s], [2, o]] AS pair "
        f"WITH f, pair[0] AS number, pair[1] AS ours CREATE (n:{label}) "
        "SET n = properties(ours), n.number = number "
        "CREATE (n)-[a:LIKES]->(ours)-[b:LIKES]->(n) SET a = properties(f), b = properties(f)",
        graph=graph,
    )

    def theirs():
        return [
            cypher(
                f"MATCH (n:{label})-[r]-(m) RETURN labels(n), properties(n), elementId(r), "
                "type(r), properties(r), elementId(m) ORDER BY elementId(r)"
            ),
            *(
                cypher(f"SHOW {kind} YIELD id, name WHERE name STARTS WITH $l RETURN *", l=label)
                for kind in ("INDEXES", "CONSTRAINTS")
            ),
        ]

    before = theirs()
    kb.revert(new)
    # It fails after it has staged the same names again, and they are wiped.
    rows = [("Passing", "r", "1999"), *((f"s{n}", "r", "o") for n in range(60))]
    with pytest.raises(FactmendError):
        kb.apply([*rows, ("zz", "r", "one"), ("zz", "r", "two")])
    grow(kb)
    kb.load([WORLD[0] | {"subject": "Ebb", "relation": "writer"}], name="world", replace=True)
    assert kb.diff("v1") and kb.history("Ebb", "writer")
    copy_to(kb, beside := neo4j_target | {"graph": f"{graph}2"})
    assert read(beside) == read(neo4j_target)
    assert (theirs(), list(map(len, before))) == (before, [4, 2, 1])
