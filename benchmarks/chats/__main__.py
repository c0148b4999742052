"""Send chats through a real server with the official client, and read what the model received."""

import argparse
import json
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import openai

import factmend
from benchmarks.chats.servers import Recorder, recording, serving
from benchmarks.chats.sets import HERE, Chat, load_set

MODEL = "recorder"


@dataclass(frozen=True, slots=True)
class Outcome:
    """`given` are the facts in what the model received."""

    chat: Chat
    given: list[dict[str, str]]
    is_unchanged: bool
    seconds: float

    @property
    def is_right(self) -> bool:
        return self.chat["edit"] in self.given if "edit" in self.chat else self.is_unchanged


def send(client: openai.OpenAI, recorder: Recorder, chat: Chat) -> Outcome:
    recorder.received.clear()
    start = time.perf_counter()
    reply = client.chat.completions.with_raw_response.create(model=MODEL, messages=chat["messages"])
    seconds = time.perf_counter() - start
    (received,) = recorder.received
    own = {line for message in chat["messages"] for line in message["content"].splitlines()}
    lines = (line for m in received.body["messages"] for line in m["content"].splitlines())
    given = [
        json.loads(line) for line in lines if line.startswith('{"subject"') and line not in own
    ]
    return Outcome(chat, given, received.raw == reply.http_request.content, seconds)


def run(folder: Path, shows_misses: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch, recording() as recorder:
        llm = f"openai:{MODEL},base_url={recorder.url}"
        with factmend.connect(Path(scratch, "facts.db"), llm=llm) as kb, serving(kb) as url:
            sets = load_set(kb, folder)
            origins = Counter(str(fact.origin) for fact in kb.facts())
            print(f"{folder.name}: {origins.total()} facts, {origins['edit']} of them edits")
            client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)
            # The first chat loads the planner.
            kb.brief([{"role": "user", "content": "Hello?"}])
            for name, chats in sets.items():
                report(name, [send(client, recorder, chat) for chat in chats], shows_misses)


def report(name: str, outcomes: list[Outcome], shows_misses: bool) -> None:
    wanted = "the edit reached the model" if name == "related" else "forwarded unchanged"
    right = sum(outcome.is_right for outcome in outcomes)
    print(f"  {name}: {wanted} in {right} of {len(outcomes)} ({right / len(outcomes):.1%})")
    for kind, count in Counter(outcome.chat.get("kind") for outcome in outcomes).items():
        if kind:
            good = sum(one.is_right for one in outcomes if one.chat["kind"] == kind)
            print(f"    {kind}: {good} of {count}")
    counts = [len(outcome.given) for outcome in outcomes]
    print(f"    facts given: mean {statistics.mean(counts):.1f}, most {max(counts)}")
    print(f"    a request: median {statistics.median(o.seconds for o in outcomes) * 1000:.0f} ms")
    for outcome in outcomes if shows_misses else ():
        if not outcome.is_right:
            print("    missed:", outcome.chat["messages"][-1]["content"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["test"], help="folders, here or by path")
    parser.add_argument("--misses", action="store_true", help="print the chats that went wrong")
    given = parser.parse_args()
    for name in given.sets:
        run(HERE / name if (HERE / name).is_dir() else Path(name), given.misses)


if __name__ == "__main__":
    main()
