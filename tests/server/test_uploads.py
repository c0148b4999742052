import gzip
import io
import json
import select
import socket
import tempfile

import pytest
from openpyxl import Workbook

import factmend
from tests.server.standing_in import WORLD, Lookups, client


@pytest.fixture
def kb(tmp_path):
    with factmend.connect(tmp_path / "facts.db", method=Lookups()) as kb:
        yield kb


@pytest.fixture
def api(kb, served, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with client(served(kb)) as api:
        yield api
    assert not list(scratch.iterdir())


def workbook():
    book, saved = Workbook(), io.BytesIO()
    book.active.title = "Towns"
    for row in [("name", "founded"), ("Ebbford", "03/04/1952")]:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("filename", "content", "options"),
    [
        ("world.CSV.gz", gzip.compress(WORLD), {}),
        ("Straße 1.csv", "subject,relation,object\nMüller,lives in,Köln\n".encode("cp1252"), {}),
        ("bare.tsv", b"Ebbford\tx\tcapital\tNorland\n", {"columns": "object,-,relation,subject"}),
        ("towns.xlsx", workbook(), {"wide": True, "sheet": "Towns", "dates": "dmy"}),
        ("Ebbford.txt", b"It is a port. It has a lighthouse.", {"read_as": "passages"}),
    ],
    ids=["packed", "not UTF-8", "columns", "workbook", "prose"],
)
def test_an_upload_is_read_as_a_file_of_its_name_is(
    api, kb, filename, content, options, tmp_path, monkeypatch
):
    def held(kb):
        passages = [(p.title, p.source, p.text) for p in kb.passages()]
        return sorted((str(fact), fact.source) for fact in kb.facts()), passages

    reply = api.post("/api/load", params={"filename": filename, **options}, content=content)
    monkeypatch.chdir(tmp_path)
    (tmp_path / filename).write_bytes(content)
    with factmend.connect("other.db") as other:
        commit = other.load(filename, **options)
        assert (reply.json()["name"], kb.log()[0].report) == (commit.name, commit.report)
        assert held(kb) == held(other) != ([], [])


def test_the_options_of_a_batch_are_taken_from_the_query(api, kb):
    edits = b"subject,relation,object\nNorland,capital,Saltby\nNorland,capital,Tidemouth\n"
    api.post("/api/load?name=world", content=WORLD)
    refused = api.post("/api/apply?filename=march.csv", content=edits)
    assert (refused.status_code, "march.csv, line" in refused.json()["error"]) == (400, True)
    rehearsed = api.post("/api/apply?wins=first&dry_run=true", content=edits).json()
    assert (rehearsed["id"], rehearsed["diff"][0]["after"][0]["object"]) == (None, "Saltby")
    assert api.post("/api/apply?wins=last&expect=empty", content=edits).status_code == 409
    assert api.post("/api/apply?wins=last&message=why", content=edits).json()["message"] == "why"
    api.post("/api/load?name=world&replace=true", content=b"subject,relation,object\na,b,c\n")
    assert sorted(str(fact.object) for fact in kb.facts()) == ["Tidemouth", "c"]


def test_an_error_names_the_upload_and_no_path(api, tmp_path):
    for content in (b"", b"\x1f\x8b\x00", b"subject,relation,object\nNorland,,x\n", b"PK\x03\x04"):
        reply = api.post("/api/load?filename=mine.csv", content=content)
        assert (reply.status_code, reply.json()["file"]) == (400, "mine.csv")
        assert tmp_path.name not in reply.text
    form = api.post("/api/load", files={"file": ("world.csv", WORLD)})
    assert (form.status_code, "--data-binary" in form.json()["error"]) == (415, True)


def test_no_request_makes_the_server_read_a_path_or_fetch_a_url(api, kb, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.csv").write_text("subject,relation,object\nkey,is,hidden\n")
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as bait:
        place = f"127.0.0.1:{bait.getsockname()[1]}"
        replies = []
        for named in (str(secret), "secret.csv", "-", "..", f"neo4j://{place}", f"http://{place}"):
            replies += [
                api.post("/api/load", params={"filename": named}),
                api.post("/api/apply", content=named),
                api.post("/api/load?filename=a.json", json={"@context": named, "@id": "a:b"}),
            ]
        entity = f'<!DOCTYPE r [<!ENTITY e SYSTEM "{secret.as_uri()}">]><r>&e;</r>'
        replies.append(api.post("/api/load?filename=a.rdf", content=entity))
        for option in ("source_auth", "source_database", "labels", "llm", "reader"):
            replies.append(api.post("/api/load", params={option: "a"}, content=WORLD))
        replies.append(api.post("/api/ask", json={"question": "a", "llm": "hf:a"}))
        assert {reply.status_code for reply in replies} == {400, 422}
        texts = [str(secret), f"http://{place}"]
        answer = api.post("/api/ask", json={"question": "a", "passages": texts}).json()
        assert answer["values"] == texts
        assert "hidden" not in json.dumps([reply.text for reply in replies])
        assert not select.select([bait], [], [], 0)[0]
    assert kb.head == "empty"
