"""The branch on which an agent's edits wait for the graph's owner."""

from threading import Lock

from factmend.client import arguments
from factmend.client.knowledge_base import KnowledgeBase
from factmend.errors import FactmendError
from factmend.graph.conflicts import Conflict, MergeConflict
from factmend.graph.store import MAIN
from factmend.graph.three_way import Side


class Review:
    """`kb` is on the branch `base`, and the branch `name` holds what is proposed for it.

    `merge_command` is what the owner runs to accept it.
    """

    def __init__(self, kb: KnowledgeBase, base: str, name: str, merge_command: str) -> None:
        # As the client would read them, or " main" would pass for another branch.
        base, name = (arguments.text(given, "branch's name") for given in (base, name))
        if name in (base, MAIN):
            raise FactmendError(
                f"Edits on {name!r} would not wait for review: choose another --review-branch, "
                "or pass --allow-writes."
            )
        self.base = base
        self.name = name
        self.merge_command = merge_command
        self._kb = kb
        self._lock = Lock()
        self._met = ("", "")

    def open(self, *, create: bool) -> tuple[KnowledgeBase, list[str]]:
        """The branch, level with its base, and a note for each proposal that this has dropped.

        A branch that is not there, as after the owner has deleted it, reads as its base.
        """
        if not create and self.name not in self._kb.branches():
            return self._kb, []
        with self._lock:
            branch, base = self._kb.branch(self.name), self._kb.head
            # A merge waits for other writers even where it has nothing to take in.
            if self._met == (base, branch.head):
                return branch, []
            dropped, head = self._catch_up(branch, base)
            self._met = (base, head)
        return branch, [
            f"The proposal for {conflict.name} was dropped, as {self.base!r} has changed it since."
            for conflict in dropped
        ]

    def _catch_up(self, branch: KnowledgeBase, base: str) -> tuple[list[Conflict], str]:
        """The owner's later word stands. Only a list may have room for the proposal beside it."""
        sides: dict[Conflict, Side] = {}
        while True:
            try:
                merge = branch.merge(base, resolve=sides, message=f"Catch up with {self.base}")
            except MergeConflict as error:
                if all(sides.get(conflict) == "theirs" for conflict in error.conflicts):
                    raise
                for conflict in error.conflicts:
                    may_join = _is_list(conflict) and conflict not in sides
                    sides[conflict] = "both" if may_join else "theirs"
            else:
                dropped = [conflict for conflict, side in sides.items() if side == "theirs"]
                return dropped, merge.id or merge.parent


def _is_list(conflict: Conflict) -> bool:
    return bool(conflict.kind == "slot" and conflict.relation and conflict.relation.many)
