"""The page in headless Chromium, against a real server and the real planner."""

import os
import re
import warnings
from urllib.parse import urlencode

import httpx2
import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

import factmend
from factmend.cli.demo import WORLD
from factmend.engine.passages.reading import Finding
from factmend.graph.passages import Citation
from scripts import browser as chromium

QUESTION = "Who leads the country where the author of The Salt Orchard was born?"
MARKUP = "<img src=x onerror=alert(1)><b>Bold</b>"
NARROW = {"width": 360, "height": 740}
# They stop the connections that Chromium makes of its own accord.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=60_000)


class Remembering:
    """A model that knows one capital."""

    def generate(self, prompts):
        return [factmend.Reply("Lisbon" if "Portugal" in p.text else "unknown") for p in prompts]


class CapitalReader:
    def read(self, asked):
        return [next(self._findings(one), None) for one in asked]

    def _findings(self, asked):
        for passage in asked.passages if "capital" in asked.question else ():
            if found := re.search(r"capital of \w+ is (\w+)", passage.text):
                yield Finding(found[1], (Citation(passage, 0),), 0.9)


@pytest.fixture(scope="module")
def browser():
    if not (path := chromium.find()):
        if os.environ.get("CI", "").lower() in ("true", "1"):
            pytest.fail(f"CI must test the page. {chromium.NO_BROWSER}", pytrace=False)
        warnings.warn(f"THE PAGE WAS NOT TESTED. {chromium.NO_BROWSER}", stacklevel=1)
        pytest.skip(chromium.NO_BROWSER)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "facts.db"
    with factmend.connect(path, llm=Remembering(), reader=CapitalReader()) as kb:
        kb.load(WORLD / "world.csv")
        yield kb


@pytest.fixture(scope="module")
def url(graph, served_for_module):
    return served_for_module(graph)


@pytest.fixture
def kb(graph, request):
    """A branch of the test's own, so that all share one server and one planner."""
    return graph.branch(request.node.name, "main")


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport=NARROW)


@pytest.fixture
def page(tab):
    """On a narrow screen. No script may fail, break the policy or call another origin."""
    faults = []

    def requested(request):
        if not request.is_navigation_request() and origin(request.url) != origin(tab.url):
            faults.append(request.url)

    def logged(message):
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    listeners = {"request": requested, "console": logged, "pageerror": lambda e: faults.append(e)}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


@pytest.fixture
def visit(page, url, kb, request):
    def visit(view, **params):
        page.goto(f"{url}/#/{view}?{urlencode({'branch': request.node.name, **params})}")

    return visit


def origin(url):
    return url.split("/")[:3]


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def shows(page, selector, texts):
    """And nothing sticks out of the screen."""
    expect(page.locator(selector)).to_contain_text(texts)
    assert page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]


def tab_to(page, target, key="Tab"):
    element = target.element_handle()
    for _ in range(40):
        page.keyboard.press(key)
        if element.evaluate("element => element === document.activeElement"):
            assert element.evaluate("element => getComputedStyle(element).outlineStyle") != "none"
            return
    pytest.fail(f"{key} never reaches {target}")


def press(page, target, key="Tab"):
    tab_to(page, target, key)
    page.keyboard.press("Enter")


def leader(kb):
    return [str(fact.object) for fact in kb.get("Norland", "head of government")]


def test_from_upload_through_ask_to_revert_by_keyboard(page, visit, kb, tmp_path):
    edits = tmp_path / "march.csv"
    edits.write_text("subject,relation,object,mood\nNorland,head of government,Ada Quill,glad\n")
    visit("edit")
    with page.expect_file_chooser() as chooser:
        press(page, page.locator("input[type=file]"))
    chooser.value.set_files(edits)
    shows(page, ".result del, .result ins", ["Tomas Reyl", "Ada Quill"])
    shows(page, ".warning", "Ignored columns: mood")
    expect(page.get_by_role("heading", name="march.csv as edits")).to_be_in_viewport()
    assert leader(kb) == ["Tomas Reyl"]

    tab_to(page, page.get_by_label("Message for the log"))
    page.keyboard.type("March\n")
    shows(page, ".success", "1 replaced")
    assert (leader(kb), kb.log()[0].message) == (["Ada Quill"], "March")

    press(page, link(page, "Ask before and after"))
    tab_to(page, page.get_by_label("Question"))
    page.keyboard.insert_text(QUESTION)
    page.keyboard.press("Enter")
    shows(page, ".verdict", ["Tomas Reyl", "Ada Quill"])
    shows(page, ".answer:last-child .badge", ["Graph", "Graph", "Edit"])
    shows(page, ".answer:last-child .place", ["Salt Orchard", "Idris", "Norland", "Ada Quill"])
    expect(page.get_by_role("status")).to_have_text("Before: Tomas Reyl. After: Ada Quill.")

    press(page, link(page, f"Commit {kb.head}"))
    press(page, button(page, "Revert…"))
    shows(page, ".result del, .result ins", ["Ada Quill", "Tomas Reyl"])
    assert leader(kb) == ["Ada Quill"]
    press(page, button(page, "Revert"))
    shows(page, ".success", "Committed")
    assert leader(kb) == ["Tomas Reyl"]

    press(page, link(page, "Commits"), "Shift+Tab")
    shows(page, ".log > li", ["revert", "March", "world.csv"])


def test_an_empty_graph_takes_a_dropped_file_as_base_facts(page, url, graph):
    fresh = graph.branch("fresh", "empty")
    page.goto(f"{url}/#/ask?branch=fresh")
    link(page, "Load a file of facts").click()
    drop = """(zone, text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "ports.csv"));
        zone.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.locator(".drop").evaluate(drop, 'subject,relation,object\nPort 1,depth,"4\n')
    shows(page, ".result [role=alert]", "ports.csv")
    rows = "".join(f"Port {n},depth,{n}\n" for n in range(30))
    page.locator(".drop").evaluate(drop, f"subject,relation,object\n{rows}")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".diff > li:has(a)")).to_have_count(30)
    button(page, "Load").click()
    shows(page, ".success", "30 added")
    assert [fact.origin for fact in fresh.facts()] == ["graph"] * 30

    link(page, "Commits").click()
    shows(page, ".log > li", ["ports.csv"])
    page.get_by_label("Branch").select_option("main")
    shows(page, ".log > li", ["world.csv"])


def test_a_file_that_cannot_be_read_opens_the_options_that_mend_it(page, visit, tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Ports")):
        sheet.append(["subject", "relation", "object"])
        sheet.append(["Port 1", "depth", 4])
    book.save(tmp_path / "ports.xlsx")
    visit("edit")
    expect(page.get_by_label("Sheet", exact=True)).to_be_hidden()
    page.set_input_files("input[type=file]", tmp_path / "ports.xlsx")
    shows(page, ".result [role=alert]", "choose one")
    page.get_by_label("Sheet", exact=True).fill("Ports")
    button(page, "Preview the file").click()
    shows(page, ".result .diff", "Port 1")


def test_a_name_that_is_only_a_value_is_not_called_misspelt(page, visit, kb):
    kb.edit("Ada Quill", "site", "Bristol")
    visit("lookup", name="Ada Quill")
    link(page, "Bristol").first.click()
    shows(page, ".empty", "only a value of other facts")
    expect(page.locator(".empty")).not_to_contain_text("spelt")


def test_a_conflict_forks_and_a_stale_dry_run_cannot_settle_it(page, visit, kb):
    kb.load([("Idris Penhale", "country of birth", "Sudland")], name="news")
    visit("ask", q=QUESTION)
    shows(page, ".disputed > p", "Sources disagree")
    branches = page.locator(".branches > li")
    shows(page, ".branches > li:has-text('Norland') .place", ["Norland", "Tomas Reyl"])
    expect(branches.filter(has_text="Sudland").locator(".badge")).to_have_text(["Graph", "Missing"])

    link(page, "Conflicts").click()
    shows(page, ".dispute", "Idris Penhale")
    link(page, "Keep Sudland").click()
    button(page, "Preview the edit").click()
    shows(page, ".result del", ["Norland"])
    meanwhile = kb.edit("Norland", "currency", "mark")
    button(page, "Apply").click()
    shows(page, ".result [role=alert]", meanwhile.id)
    assert kb.head == meanwhile.id

    button(page, "Preview again").click()
    button(page, "Apply").click()
    shows(page, ".success", "Committed")
    link(page, "Conflicts").click()
    shows(page, ".empty", "No open conflicts")


def test_each_kind_of_hop_is_told_apart_without_colour(page, visit, kb):
    def hop(kind):
        expect(page.locator(f".hop.{kind} > .edge > .provenance .badge").first).to_have_text(
            kind.title()
        )
        line = "edge => getComputedStyle(edge, '::before').borderLeftStyle"
        return page.locator(f".hop.{kind} > .edge").first.evaluate(line)

    visit("ask", q="What is the capital of the country where Mara Voss was born?")
    lines = {hop("graph"), hop("model")}
    shows(page, ".verdict", "Lisbon")
    text = f"The capital of Norland is Ebb {MARKUP}"
    kb.load([{"title": "Norland", "sentences": [text]}], name="atlas")
    visit("ask", q="What is the capital of the country where Idris Penhale was born?")
    lines.add(hop("passage"))
    shows(page, "blockquote", text)
    kb.edit("Norland", "capital", "Vale")
    button(page, "Ask").click()
    assert len(lines | {hop("edit")}) == 4
    shows(page, ".overridden", text)


def test_a_hop_walked_backwards_starts_from_the_name_that_was_asked(page, visit):
    visit("ask", q="Who is the publisher of the book whose author is Mara Voss?")
    shows(page, ".place", ["Mara Voss", "Tidewater", "Gull House"])
    shows(page, ".edge.backward", "author · walked backwards")


def test_branches_that_meet_go_on_once(page, visit, kb):
    kb.load([("Tidewater", "author", "Bo Lind"), ("Bo Lind", "employer", "Norland Rail")], name="b")
    visit("ask", q="Who is the chief executive of the employer of the author of Tidewater?")
    shows(page, ".branches > li", ["Joins another branch", "Bea Lindqvist"])
    expect(page.locator(".place.final")).to_have_text(["Bea Lindqvist"])


def test_a_revert_that_later_commits_forbid_says_what_changed(page, visit, kb):
    first = kb.edit("Norland", "currency", "mark")
    last = kb.edit("Norland", "currency", "shilling")
    visit("commits", id=first.id)
    button(page, "Revert…").click()
    shows(page, ".result [role=alert] li", "is now shilling")
    assert kb.head == last.id


def test_a_long_diff_is_cut_and_says_so(page, visit, kb):
    loaded = kb.load([(f"Farm {n}", "acres", n) for n in range(2001)], name="many")
    visit("commits", id=loaded.id)
    shows(page, ".card.flush > p", "Only the first 2,000 changes")
    shows(page, "button.more", "1,975 left")


def test_a_label_that_holds_html_stays_text_in_every_view(page, visit, kb):
    label = MARKUP + "x" * 90
    commit = kb.edit("Tidewater", "author", label, source=MARKUP, note=MARKUP, message=MARKUP)
    kb.load([(label, "capital", MARKUP), ("Gull House", "founder", label)], name=MARKUP)

    def stays_text(selector, texts):
        shows(page, selector, texts)
        expect(page.locator("main img, main b")).to_have_count(0)

    visit("ask", q="Who is the author of Tidewater?")
    stays_text(".verdict", label)
    link(page, "Tidewater").click()
    stays_text(".history ins", [label, "Mara Voss"])
    page.get_by_role("list", name="Facts").get_by_role("link", name=label).click()
    stays_text("h2.title", label)
    visit("commits", id=commit.id)
    stays_text(".diff ins", label)
    link(page, "Commits").click()
    stays_text(".log > li", [MARKUP, MARKUP])
    link(page, "Conflicts").click()
    stays_text(".dispute", label)


def test_a_token_is_asked_for_and_a_read_token_cannot_write(page, graph, served):
    page.goto(served(graph, read_token="reader", write_token="writer") + "/#/edit")

    def give(token):
        page.get_by_role("dialog").get_by_label("Token").fill(token)
        page.keyboard.press("Enter")

    give("wrong")
    expect(page.get_by_text("That token was refused.")).to_be_visible()
    give("reader")
    expect(button(page, "Preview the edit")).to_be_disabled()
    expect(page.locator("input[type=file]")).to_be_disabled()
    button(page, "Use another token").click()
    give("writer")
    expect(button(page, "Preview the edit")).to_be_enabled()
    assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]


def test_the_page_cannot_be_framed_and_serves_only_its_own_files(url):
    headers = httpx2.get(url, trust_env=False).headers
    assert (headers["x-frame-options"], headers["x-content-type-options"]) == ("DENY", "nosniff")
    policy = headers["content-security-policy"]
    assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
    assert "unsafe" not in policy
    for name in ("files.py", "..%2Ffiles.py"):
        assert httpx2.get(f"{url}/static/{name}", trust_env=False).status_code == 404
