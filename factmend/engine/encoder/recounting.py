"""Two shapes of question whose steps the network is apt to miscount."""

import re
from collections.abc import Container

from factmend.engine.encoder.options import Option
from factmend.engine.encoder.step_reader import Asked, ReadPath

# The odds that a single clause, read as two steps, has just one.
ONE_CLAUSE = 2.0

_LIES_IN = re.compile(
    r"(in|on|at) (which|what) (?P<noun>\w+) (is|are|was|were) the (?P<other>\w+) "
    r"(where|that|(in|on|at) which) ",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"(\w+ )?(which|what) (?P<noun>\w+) (do|does|did|is|are|was|were) ", re.IGNORECASE
)
_VERB = re.compile(r" \w+( (in|on|at|for|to|with))?\W*")


def recounted(
    asked: Asked, path: ReadPath, options: list[list[Option]], spelled: Container[int]
) -> tuple[ReadPath, list[list[Option]]]:
    """The path, with just its own `options`. `spelled` are tokens of relations' names."""
    reading, name, other = asked
    count, question = len(path.steps), reading.question
    own, path = options[path.row : path.row + count + len(path.words)], path._replace(row=0)
    if other or not count:
        return path, own
    starts = {reading.tokens.offsets[token][0]: token for step in path.steps for token in step}
    # "Which genres did X write in": where the noun names a relation, the verb is about that hop.
    found = _ASKS.fullmatch(question, 0, name.start)
    is_named = found and starts.get(found.start("noun")) in spelled
    if count == 2 and is_named and _VERB.fullmatch(question, name.end):
        return path._replace(shorter=max(path.shorter, ONE_CLAUSE)), own
    # "In which country is the city where ...": the country is not the city, but a hop further.
    if found := _LIES_IN.match(question):
        last, noun = path.steps[-1], starts.get(found.start("noun"), 0)
        if noun in last and noun in path.words and starts.get(found.start("other")) in last:
            outer = [
                token for token in last if reading.tokens.offsets[token][0] < found.end("noun")
            ]
            own.insert(count, own[count + list(path.words).index(noun)].copy())
            path = path._replace(steps=[*path.steps[:-1], last[len(outer) :], outer])
    return path, own
