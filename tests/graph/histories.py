"""A history with a little of everything, and all that can be read from one."""

import factmend

WORLD = [
    {"subject": s, "subject_id": s[:2].upper(), "relation": r, "relation_id": r[:4], "object": o}
    | ({"object_id": o[:2].upper()} if o[0].isalpha() else {})
    for s, r, o in [
        ("Tidewater", "author", "Mara Voss"),
        ("Mara Voss", "born in", "Norland"),
        ("Norland", "founded", "1952-03"),
        ("Norland", "member", "Ada Quill"),
        ("Norland", "member", "Ben Oake"),
    ]
]


def grow(kb):
    """Gives its commits by name. Lane 1 is `draft`, 2 is deleted, 3 `side` and 4 `idle`."""
    made = {"load": kb.load(WORLD, name="world", message="The world")}
    kb.tag("v1")
    draft, gone = kb.branch("draft"), kb.branch("gone")
    made["draft"] = draft.edit("Tidewater", "author", "Ada Quill", source="a letter")
    made["gone"] = gone.edit("Norland", "member", "Cy Dunn", op="add")
    kb.delete_branch("gone")
    made["edit"] = kb.edit("Eastmark", "capital", "Port Sel")
    made["revert"] = kb.revert(made["edit"])
    made["checks"] = kb.add_checks({"Who wrote Tidewater?": "Ada Quill"})
    made["back"] = draft.merge("main")
    made["side"] = draft.branch("side").edit("Mara Voss", "born in", "Eastmark")
    made["merge"] = kb.merge("draft")
    kb.branch("idle", "v1")
    kb.tag("lost", made["gone"])
    return made


def everything(kb):
    """Every ref, and every commit that one leads to, with the facts and checks of its version."""
    refs = kb.branches() | kb.tags()
    versions, waiting = {}, set(refs.values())
    while waiting:
        if (id := waiting.pop()) in versions or id in ("empty", None):
            continue
        view = kb.at(id)
        (commit,) = view.log(1)
        versions[id] = commit, sorted(map(repr, view.facts())), view.checks()
        waiting |= {commit.parent, commit.merged}
    return kb.branches(), kb.tags(), versions


def copy_to(kb, target):
    return kb.copy(target["target"], graph=target["graph"], auth=target["auth"])


def read(target):
    """`everything`, of a graph that must be sound."""
    with factmend.connect(**target) as kb:
        assert kb.verify().problems == []
        return everything(kb)
