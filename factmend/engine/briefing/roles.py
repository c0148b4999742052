"""Where a role is a value, as in a staff list, "our CEO" stands for whoever has that title."""

from collections.abc import Iterator
from typing import NamedTuple

from factmend.engine.briefing.anchors import UNSAID, ownership
from factmend.engine.briefing.cues import NAMED, Cue
from factmend.engine.briefing.mentions import PART, Mention
from factmend.engine.briefing.paths import WIDEST
from factmend.engine.briefing.reading import Reading
from factmend.engine.briefing.text import ASKING, listed
from factmend.engine.plan import Path, Plan, Step
from factmend.graph.facts import Fact
from factmend.graph.lookup import Lookup, look_up
from factmend.graph.records import ENTITY, Relation, holder_term
from factmend.graph.view import View
from factmend.retrieval.relations import names_of
from factmend.retrieval.words import stems

MOST_ROLES = 4

# Words in the name of a relation whose values say what someone is.
_ROLE = stems("job role title position occupation profession designation function rank")
_PRESENT = listed("new current own")
# After these, "the CEO" is only spoken of.
_AT_LARGE = ASKING | listed("of if that because while or as than")


class Role(NamedTuple):
    """`holders` are the facts that give it to someone, and none if edits have left it vacant.

    It `is_ours` if the words alone show that it is the speaker's side's.
    """

    mention: Mention
    relation: Relation
    holders: tuple[Fact, ...]
    is_ours: bool

    def plan(self) -> Plan:
        """For the question of who has it."""
        entity, step = self.mention.entity, Step(self.relation.label, self.relation, backward=True)
        return Plan((Path(entity.label, (entity,), (step,)),), confidence=1.0)


def roles_in(view: View, last: Reading) -> list[Role]:
    definite = [mention for mention in last.mentions if _is_definite(last, mention)][-MOST_ROLES:]
    relations = [r for r in view.relations() if definite and _gives_roles(r)]
    pairs = [(mention, relation) for mention in definite for relation in relations]
    lookups = [Lookup(view, mention.entity, relation, True) for mention, relation in pairs]
    roles = []
    for (mention, relation), found in zip(pairs, look_up(lookups, WIDEST), strict=True):
        cue = Cue(relation, frozenset(mention.places), NAMED)
        if found.facts is not None and not (last.is_anothers(cue) or _is_kind(last, cue)):
            is_ours = ownership(last, cue) > UNSAID or not last.unexplained
            if is_ours or _is_dealt_with(last, mention):
                roles.append(Role(mention, relation, found.facts, is_ours))
    return roles


def as_names(last: Reading, roles: list[Role]) -> Reading:
    """Common words, as "our office manager" are, name someone as surely as a surname does."""
    ours = {role.mention for role in roles if role.is_ours}
    taken = {at for mention in ours for at in mention.places}
    mentions = [
        mention._replace(strength=max(mention.strength, PART)) if mention in ours else mention
        for mention in last.mentions
    ]
    return Reading(last.text, mentions, [cue for cue in last.cues if not cue.places <= taken])


def changed_slots(view: View, roles: list[Role]) -> Iterator[str]:
    """The edited slots of all who have held them, or else a chat may go on with the last holder."""
    terms = [holder_term(role.relation.id, ENTITY + role.mention.entity.id) for role in roles]
    listed = view.snapshot.fetch((), terms, WIDEST)
    for role, term in zip(roles, terms, strict=True):
        value = ENTITY + role.mention.entity.id
        for key, slot in view.read_slots(listed[term]).items():
            if slot.edits and any(claim.value == value for claim in slot.base + slot.edits):
                yield key


def _is_definite(last: Reading, mention: Mention) -> bool:
    """As in "our CEO" and "the new CEO", and not "a CEO" or text that is quoted."""
    at = mention.places.start - 1
    at -= last.text.at(at) in _PRESENT
    return last.text.at(at) in ("our", "your", "the") and at not in last.material


def _is_dealt_with(last: Reading, mention: Mention) -> bool:
    """As in "invite the CEO" and "the CEO's diary". "Should the CEO chair?" may be of any."""
    text, first = last.text, mention.places.start
    before = [text.at(at) for at in range(text.sentence_of(first).start, first)]
    leading = next((word for word in reversed(before) if word not in {"the", *_PRESENT}), "")
    return text.at(mention.places.stop) == "s" or bool(leading and leading not in _AT_LARGE)


def _is_kind(last: Reading, cue: Cue) -> bool:
    """As in "the Buyer Protection Act". A verb may follow a role too, but has no capital."""
    return last.is_qualifier(cue) and max(cue.places) + 1 in last.strangers


def _gives_roles(relation: Relation) -> bool:
    return any(stems(name) & _ROLE for name in names_of(relation))
