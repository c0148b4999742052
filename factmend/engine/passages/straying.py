"""Where a chain breaks off, a reading of the whole question is apt to answer for something else.

Asked where the producer of a film was born, it gives the birthplace of the director, or of anyone.
"""

import re

from factmend.engine.answer import Answer
from factmend.engine.passages.reading import Finding, Verdict
from factmend.engine.passages.topics import is_titled, share_named, terms, terms_of, topics
from factmend.engine.plan import Path, Plan
from factmend.retrieval.words import stems

# A word's first letter and next two consonants show its kin: "writer", "wrote" and "written".
_ROOT = 3
_VOWEL = re.compile(r"(?<=.)[aeiou]")


def has_strayed(verdict: Verdict, plan: Plan, walked: Answer) -> bool:
    """Whether nothing ties the passages that answer to the name that a plain chain starts from."""
    return len(plan.paths) == 1 and not any(
        _is_tied(finding, plan.paths[0], bool(walked.hops)) for finding in verdict.findings
    )


def _is_tied(finding: Finding, path: Path, has_begun: bool) -> bool:
    last, start = finding.citations[0].passage, terms(path.start)
    # An excerpt may never say what it is about, and its first word has a capital anyway.
    has_topic = is_titled(last) or any(len(name) > 1 for name in topics(last))
    if not start or start & terms_of(last) or not (has_begun or has_topic):
        return True
    firsts = [cited.passage for cited in finding.citations if start & terms_of(cited.passage)]
    leading = [first for first in firsts if share_named(topics(last), first.text) >= 0.5]
    said = roots(" ".join(passage.text for passage in (*leading, last)))
    return bool(leading) and (has_begun or bool(roots(path.steps[0].words) & said))


def roots(text: str) -> set[str]:
    return {_VOWEL.sub("", stem)[:_ROOT] for stem in stems(text)}
