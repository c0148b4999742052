import asyncio
import json

import factmend
from benchmarks import serving


def test_the_load_run_finds_no_fault_but_would_find_each_kind(served, tmp_path):
    questions = serving.build(tmp_path / "facts.db", 300)
    with factmend.connect(tmp_path / "facts.db") as kb:
        port, run = int(served(kb).rpartition(":")[2]), serving.Run([kb.head])
        asyncio.run(serving.drive(port, questions, run, clients=8, seconds=0.6, pause=0.2))
        assert run.seen
        assert serving.faults(kb, run) == []

        old = kb.head
        new = kb.apply(serving.moves(20)).id
        question = next(question for question in questions if "city" in question)
        answer = serving.answer_json(kb.at(old).ask(question))

        def faults(known, status=200, **changed):
            seen = serving.Seen(question, known, status, json.dumps(answer | changed).encode(), 0)
            return " ".join(serving.faults(kb, serving.Run([old, new], [seen])))

        assert faults(known=1) == ""
        assert "from the older" in faults(known=2)
        assert f"{new} has" in faults(known=1, version=new)
        assert "got 429" in faults(known=1, status=429)
