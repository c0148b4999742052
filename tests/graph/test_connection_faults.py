"""Connections to Neo4j that drop, lose a reply, deliver late or fall silent."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

import factmend
from factmend import FactmendError
from factmend.graph.neo4j.lease import Lease
from factmend.graph.neo4j.server import Server
from tests.graph.proxy import COMMIT, Proxy

PUBLISH = b"b.commit = c.body"
FAULTS = ["request lost", "reply lost"]
SERVER, LEASE = "factmend.graph.neo4j.server", "factmend.graph.neo4j.lease"


def mayors(name, size=3):
    return [(f"City {n:02}", "mayor", name) for n in range(size)]


@pytest.fixture
def proxy(neo4j_target):
    proxy = Proxy(neo4j_target["target"])
    yield proxy
    proxy.close()


@pytest.fixture
def direct(neo4j_kb):
    neo4j_kb.apply(mayors("Ann"))
    return neo4j_kb


@pytest.fixture
def kb(direct, neo4j_target, proxy):
    with factmend.connect(**neo4j_target | {"target": proxy.url}) as kb:
        yield kb


@pytest.fixture
def short_lease(monkeypatch):
    monkeypatch.setattr(f"{LEASE}.LEASE_SECONDS", 0.2)
    monkeypatch.setattr(Lease, "_keep_alive", lambda self: None)


def at_every_request(proxy, fault, act):
    """Call `act` again and again, with the fault one request later each time."""
    for skip in count():
        proxy.fail(fault, skip=skip)
        act(skip)
        if not proxy.has_failed.is_set():
            break
    proxy.mend()
    return skip


@pytest.mark.parametrize("fault", FAULTS)
def test_a_batch_lands_once_wherever_its_connection_drops(
    kb, direct, proxy, triples, fault, monkeypatch
):
    monkeypatch.setattr("factmend.graph.neo4j.writer.CHUNK", 3)
    log = direct.log()

    def write(turn):
        log.insert(0, kb.apply(mayors(f"Mayor {turn}")))
        assert (direct.log(), triples(direct)) == (log, mayors(f"Mayor {turn}"))

    assert at_every_request(proxy, fault, write) > 10
    assert direct.verify()


@pytest.mark.parametrize("fault", FAULTS)
def test_branches_and_tags_come_and_go_wherever_the_connection_drops(kb, direct, proxy, fault):
    head = direct.head

    def come_and_go(turn):
        kb.branch("draft")
        kb.tag("v1")
        assert (direct.branches(), direct.tags()) == ({"draft": head, "main": head}, {"v1": head})
        assert kb.delete_branch("draft") == kb.delete_tag("v1") == head
        assert (direct.branches(), direct.tags()) == ({"main": head}, {})

    assert at_every_request(proxy, fault, come_and_go) > 10


def test_a_second_try_leaves_a_tag_that_was_made_again_meanwhile(kb, direct, proxy):
    kb.tag("v1")
    proxy.fail("reply lost", b"DELETE b", then=lambda: direct.tag("v1"))
    kb.delete_tag("v1")
    assert list(direct.tags()) == ["v1"]


def test_a_commit_whose_reply_was_lost_is_found_under_a_rivals(kb, direct, proxy, triples):
    proxy.fail("reply lost", PUBLISH, then=lambda: direct.apply(mayors("Cy")))
    commit = kb.apply(mayors("Bo"))
    assert (direct.log()[1], len(direct.log()), triples(direct)) == (commit, 3, mayors("Cy"))


@pytest.mark.parametrize("request_", [PUBLISH, b"AS is_next"], ids=["publish", "take"])
def test_a_request_that_arrives_after_its_second_try_changes_nothing(
    kb, direct, proxy, triples, request_, short_lease
):
    proxy.fail("late", request_)
    kb.apply(mayors("Bo"))
    direct.apply(mayors("Cy"))
    log = direct.log()
    proxy.deliver()
    assert (direct.log(), len(log), triples(direct)) == (log, 3, mayors("Cy"))
    assert direct.apply(mayors("Di")) and direct.verify()


def test_a_publish_that_arrives_after_a_rival_took_over_changes_nothing(
    kb, direct, proxy, triples, short_lease
):
    proxy.fail(
        "late", PUBLISH, then=lambda: (direct.edit("City 00", "mayor", "Cy"), proxy.deliver())
    )
    with pytest.raises(FactmendError, match="nothing was written"):
        kb.apply(mayors("Bo"))
    assert triples(direct) == mayors("Cy")[:1] + mayors("Ann")[1:]
    assert len(direct.log()) == 2 and direct.verify()


@pytest.mark.parametrize(
    ("fault", "request_", "advice", "is_in"),
    [
        ("reply lost", COMMIT, "Cannot reach", False),
        ("request lost", PUBLISH, "log will show", False),
        ("reply lost", PUBLISH, "log will show", True),
    ],
    ids=["staging", "before publishing", "after publishing"],
)
def test_a_server_that_stays_away_gives_a_plain_error_and_serves_again_when_it_is_back(
    kb, proxy, triples, fault, request_, advice, is_in, short_lease, monkeypatch
):
    monkeypatch.setattr(f"{SERVER}.RETRY_SECONDS", 0.1)
    proxy.fail(fault, request_, then=proxy.go_down)
    with pytest.raises(FactmendError, match=advice) as raised:
        kb.apply(mayors("Bo"))
    proxy.mend()
    assert triples(kb) == mayors("Bo" if is_in else "Ann")
    assert (kb.head in str(raised.value)) == is_in
    assert bool(kb.apply(mayors("Bo"))) != is_in
    assert (triples(kb), len(kb.log())) == (mayors("Bo"), 2)
    assert kb.verify()


def test_a_write_waits_for_a_server_that_is_away_for_a_while(kb, proxy, triples):
    def go_away():
        proxy.go_down()
        threading.Timer(0.3, proxy.mend).start()

    proxy.fail("reply lost", PUBLISH, then=go_away)
    commit = kb.apply(mayors("Bo"))
    assert (kb.log()[:-1], triples(kb)) == ([commit], mayors("Bo"))


def test_a_writer_that_falls_silent_with_the_branch_locked_holds_up_the_next_only_for_a_time(
    kb, direct, proxy, triples, short_lease, monkeypatch
):
    monkeypatch.setattr(f"{SERVER}.TRANSACTION_SECONDS", 0.5)
    proxy.fail("silence", COMMIT)
    with ThreadPoolExecutor(1) as pool:
        silent = pool.submit(kb.apply, mayors("Bo"))
        assert proxy.has_failed.wait(60)
        commit = direct.apply(mayors("Cy"))
        proxy.go_down()
        proxy.mend()
        with pytest.raises(FactmendError, match="nothing was written"):
            silent.result()
    assert (kb.log()[:-1], triples(kb)) == ([commit], mayors("Cy"))


def test_a_transaction_that_needs_more_time_is_given_it(neo4j_server, monkeypatch):
    monkeypatch.setattr(f"{SERVER}.TRANSACTION_SECONDS", 0.5)
    server, tries = Server(neo4j_server.url, None, neo4j_server.auth), []

    def work(session, seconds):
        tries.append(seconds)
        transaction = session.begin_transaction(timeout=seconds)
        while len(tries) == 1:
            transaction.run("RETURN 1").consume()
            threading.Event().wait(0.05)
        transaction.commit()

    server._retrying("WRITE", work, None)
    server.close()
    assert tries == [0.5, 1.0]


@pytest.mark.parametrize("request_", [b"AS is_next", b"CREATE (c:", PUBLISH])
def test_ctrl_c_does_not_wait_for_a_reply_and_leaves_nothing(kb, direct, proxy, triples, request_):
    main = threading.main_thread().ident
    proxy.fail("silence", request_, then=lambda: signal.pthread_kill(main, signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        kb.apply(mayors("Bo"))
    commit = kb.edit("City 00", "mayor", "Cy")
    assert (kb.log()[:-1], triples(kb)) == ([commit], mayors("Cy")[:1] + mayors("Ann")[1:])


def test_a_chunk_that_lands_after_ctrl_c_is_cleared_away_too(kb, proxy, triples):
    def interrupt():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        threading.Timer(0.5, proxy.deliver).start()

    proxy.fail("late", COMMIT, then=interrupt)
    with pytest.raises(KeyboardInterrupt):
        kb.apply(mayors("Bo"))
    kb.edit("Town", "mayor", "Cy")
    assert triples(kb) == [*mayors("Ann"), ("Town", "mayor", "Cy")]


def test_each_read_carries_the_bookmark_of_the_head_that_it_reads(kb, direct, proxy):
    """On a cluster that is what keeps a follower from answering before it has the commit."""
    bookmarks = kb._history.store._server._driver.execute_query_bookmark_manager
    seen = []
    for writer, name in ((kb, "Bo"), (direct, "Cy")):
        writer.apply(mayors(name))
        view = kb.at("main")
        (bookmark,) = bookmarks.get_bookmarks()
        proxy.requests.clear()
        assert str(view.get("City 00", "mayor")[0].object) == name
        assert bookmark.encode() in proxy.requests[0]
        seen.append(bookmark)
    assert seen[0] != seen[1]


def test_a_writer_reads_its_own_writes_through_routing(direct, neo4j_target, triples):
    url = neo4j_target["target"].replace("bolt", "neo4j", 1)
    with factmend.connect(**neo4j_target | {"target": url}) as kb:
        for writer, name in ((kb, "Bo"), (direct, "Cy"), (kb, "Di")):
            commit = writer.apply(mayors(name))
            assert (kb.log(1), triples(kb)) == ([commit], mayors(name))
