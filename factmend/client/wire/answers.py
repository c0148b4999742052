"""Answers, with their hops and what those cite."""

from dataclasses import asdict, replace

from factmend.client.wire.facts import (
    Document,
    fact_from,
    fact_json,
    known,
    passage_from,
    passage_json,
    record_from,
    record_json,
)
from factmend.engine.answer import Answer, MissingHop, Status
from factmend.graph.facts import Fact
from factmend.graph.passages import Citation
from factmend.graph.records import Entity


def answer_json(answer: Answer) -> Document:
    entities = None if answer.entities is None else list(map(record_json, answer.entities))
    return {
        "question": answer.question,
        "text": answer.text,
        "values": answer.values,
        "status": answer.status,
        "confidence": answer.confidence,
        "hops": list(map(hop_json, answer.hops)),
        "missing": list(map(asdict, answer.missing)),
        "version": answer.version,
        "records": {"entities": entities},
    }


def answer_from(document: Document) -> Answer:
    entities = document["records"]["entities"]
    return Answer(
        document["question"],
        document["text"],
        list(document["values"]),
        Status(document["status"]),
        list(map(_hop_from, document["hops"])),
        [known(MissingHop, hop) for hop in document["missing"]],
        document["version"],
        document["confidence"],
        None if entities is None else tuple(record_from(Entity, named) for named in entities),
    )


def hop_json(hop: Fact) -> Document:
    citations = [
        {
            "title": cited.title,
            "source": cited.source,
            "sentence": cited.sentence,
            "text": cited.text,
            "marks": [mark.tag for mark in cited.marks],
            "records": {"passage": passage_json(cited.passage)},
        }
        for cited in hop.citations
    ]
    return fact_json(hop) | {"citations": citations, "overrides": [*map(hop_json, hop.overrides)]}


def _hop_from(document: Document) -> Fact:
    citations = tuple(
        Citation(passage_from(cited["records"]["passage"]), cited["sentence"])
        for cited in document["citations"]
    )
    overrides = tuple(map(_hop_from, document["overrides"]))
    return replace(fact_from(document), citations=citations, overrides=overrides)
