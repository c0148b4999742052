import asyncio
import select

import pytest

import factmend
from factmend.server import batching
from factmend.server.batching import Asker
from factmend.server.replies import Refusal
from factmend.server.settings import Settings
from tests.server.standing_in import EDIT, Lookups, begin, client, eventually, finish


@pytest.fixture
def method():
    return Lookups()


@pytest.fixture
def kb(tmp_path, method):
    with factmend.connect(tmp_path / "facts.db", method=method) as kb:
        kb.load([("Norland", "capital", "Ebbford")])
        yield kb


def together(*asked, **settings):
    """Each is a knowledge base, a question, and perhaps passages."""

    async def ask():
        asker = Asker(Settings(**settings))
        outcomes = await asyncio.gather(*(asker.ask(*one) for one in asked), return_exceptions=True)
        await asker.close()
        return outcomes

    return asyncio.run(ask())


def test_questions_that_arrive_together_are_one_batch_for_each_version(kb, method):
    old = kb.head
    kb.edit(**EDIT)
    answers = together(
        (kb, "Norland"), (kb.at(old), "Norland"), (kb, "a", ["Mine."]), (kb.at(old), "b")
    )
    assert [answer.text for answer in answers] == ["Tidemouth", "Ebbford", "Mine.", ""]
    assert method.batches == [["Norland", "a"], ["Norland", "b"]]


def test_a_batch_and_the_queue_have_limits(kb, method):
    *answers, last = together(*[(kb, name) for name in "abcdef"], max_questions=2, max_waiting=5)
    assert method.batches == [["a", "b"], ["c", "d"], ["e"]]
    assert [answer.question for answer in answers] == list("abcde")
    assert isinstance(last, Refusal)
    assert (last.status_code, last.headers) == (429, {"Retry-After": "1"})


def test_a_bad_question_fails_alone(kb):
    questions = ["Norland", "", "Norland", "refuse", "crash", "Norland"]
    outcomes = together(*[(kb, question) for question in questions], (kb, "Norland", [7]))
    good, bad = factmend.Answer, factmend.FactmendError
    assert list(map(type, outcomes)) == [good, bad, good, bad, RuntimeError, good, bad]


def test_a_question_that_is_given_up_leaves_the_others_their_answers(kb, method):
    async def ask():
        asker = Asker(Settings())
        method.gate.clear()
        running, kept = (asyncio.create_task(asker.ask(kb, name)) for name in "ab")
        await asyncio.to_thread(method.entered.wait)
        waiting, last = (asyncio.create_task(asker.ask(kb, name)) for name in "cd")
        await asyncio.sleep(0)
        running.cancel()
        waiting.cancel()
        method.gate.set()
        return [(await task).question for task in (kept, last)]

    assert asyncio.run(ask()) == ["b", "d"]
    assert method.batches == [["a", "b"], ["d"]]


def test_those_just_answered_may_join_the_batch_that_waits(kb, method, monkeypatch):
    # So long that only their return ends the wait.
    monkeypatch.setattr(batching, "LINGER", 1e9)
    monkeypatch.setattr(batching, "LONGEST_LINGER", 60)

    async def ask():
        asker = Asker(Settings())
        method.gate.clear()
        first = asyncio.create_task(asker.ask(kb, "a"))
        await asyncio.to_thread(method.entered.wait)
        waiting = asyncio.create_task(asker.ask(kb, "b"))
        await asyncio.sleep(0)
        method.gate.set()
        await first
        await asyncio.sleep(0.05)
        await asyncio.gather(waiting, asker.ask(kb, "c"))

    asyncio.run(ask())
    assert method.batches == [["a"], ["b", "c"]]


def test_the_server_goes_on_while_a_batch_runs_and_the_next_sees_the_edit(kb, method, served):
    url, old = served(kb, max_waiting=3), kb.head
    method.gate.clear()
    first = begin(url, "/api/ask", {"question": "Norland"})
    assert method.entered.wait(60)
    with client(url) as api:
        new = api.post("/api/edit", json=EDIT).json()["id"]
    later = [begin(url, "/api/ask", {"question": "Norland"}) for _ in range(4)]
    eventually(lambda: select.select([begun.sock for begun in later], [], [], 0)[0])
    method.gate.set()
    answers = [(s, a.get("text"), a.get("version")) for s, a in map(finish, [first, *later])]
    assert answers[0] == (200, "Ebbford", old)
    assert sorted(answers[1:]) == [(200, "Tidemouth", new)] * 3 + [(429, None, None)]
    assert list(map(len, method.batches)) == [1, 3]


def test_a_fault_of_the_servers_own_tells_the_client_nothing(kb, served, caplog):
    status, document = finish(begin(served(kb), "/api/ask", {"question": "crash"}))
    assert (status, document) == (500, {"error": "The server failed: its log says why."})
    eventually(lambda: "a secret of the server's" in caplog.text)
