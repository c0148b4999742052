"""The closed classes of English words, and the shapes of the open ones.

Nothing here names a relation. A noun or verb is known by its place and its ending.
"""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


INDEFINITE = _words("a an another")
ARTICLES = INDEFINITE | {"the"}
OWNED = _words("its his her their our my your")
DETERMINERS = ARTICLES | OWNED
PREPOSITIONS = _words(
    """about above across after against along alongside among amongst around as at atop before
    behind below beneath beside between beyond by down during for from in inside into near of off on
    onto out outside over past per through throughout to toward towards under until up upon via with
    within without"""
)
# They complete a verb, whose object still follows: "set up".
COMPLETING = _words("up out off down")
RELATIVES = _words("that which who whom whose where when what")
BE = _words("is are was were")
HAVE = _words("has have had")
DO = _words("does do did")
FINITE = BE | HAVE | DO | _words("will can should must")
# They link a subject to what it is, as "is" does.
LINKING = _words(
    "be been being become becomes became remain remains remained stay stays get gets got"
)
APPOINTING = _words("appointed elected named made chosen")
NAMING = _words("called named known renamed referred titled")
JOINING = _words("and & but while whereas because although though")
SMALL = DETERMINERS | PREPOSITIONS | RELATIVES | FINITE | JOINING | {"'s", ",", ";", ":"}
PERSONAL = _words("i he she it this that these those there him them me us someone something")
# As subjects they stand for anybody, so the fact is about the verb's object.
ANYBODY = _words("we you they people")

# They say when a fact holds, or insist on it, and are no part of its relation.
IDLE_ADVERBS = _words(
    "now currently presently nowadays today actually really still just recently already indeed "
    "definitely henceforth anymore instead again"
)
IDLE_ADJECTIVES = _words("new current present actual correct latest")
ADVERBS = _words("first last once often always best well long most later then together back")
HEDGES = _words(
    """may might could would maybe perhaps probably possibly apparently reportedly allegedly
    supposedly presumably likely unlikely seems seem seemed appears think thinks believe believed
    guess suppose rumoured rumored hopefully if unless whether either or unsure sure"""
)
NO_VALUES = _words(
    "unknown unclear undecided tbd tbc tba wrong incorrect outdated different nobody nothing none "
    "someone somebody something somewhere vacant else it him her them this that here there"
)
COMMANDS = _words(
    "please let's set change update delete remove add make take put tell show list give find "
    "replace rename forget drop move fix correct ignore undo check"
)
# "... to X" gives a new value, where after other verbs it is part of the relation.
CHANGES = _words(
    """change switch move update pass go shift relocate transfer set reset correct raise rise
    increase cut reduce lower drop fall grow extend bump push revise"""
)
SUCCEEDING = _words("replace succeed supersede")
LEAVING = _words("leave quit resign retire step depart")
# Of these verbs the object is a partner or a place, and not a thing that the subject acted on.
UNAFFECTING = _words("marry wed meet divorce join enter visit attend reach resemble become")
# After a name they say only that it names a kind.
SORTS = _words("kind type sort style genre variety category class format role")
# With "of" and no article they are no title: "is part of", unlike "is head of".
PARTITIVES = _words("part member north south east west out ahead short full free one native")
PARTICLES = _words("de del della der di du da van von ibn bin al el la le")
NUMBERS = _words(
    """zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty
    forty fifty sixty ninety hundred"""
)

_IRREGULAR = """
    bear bore born, become became become, begin began begun, break broke broken, bring brought,
    build built, buy bought, catch caught, choose chose chosen, come came come, cut cut, draw drew
    drawn, drive drove driven, eat ate eaten, fall fell fallen, feed fed, fight fought, find found,
    fly flew flown, get got, give gave given, go went gone, grow grew grown, hold held, keep kept,
    know knew known, lay laid, lead led, leave left, lend lent, lose lost, make made, meet met,
    oversee oversaw overseen, pay paid, put put, quit quit, read read, ride rode ridden, rise rose
    risen, run ran run, say said, see saw seen, sell sold, send sent, set set, shoot shot, show
    showed shown, sing sang sung, sit sat, speak spoke spoken, spend spent, spring sprang sprung,
    stand stood, take took taken, teach taught, tell told, think thought, throw threw thrown,
    wear wore worn, wed wed, win won, write wrote written, arise arose arisen, dream dreamt,
    broadcast broadcast, cast cast, cost cost, hit hit, shut shut, split split, undertake undertook
    undertaken
"""
_FORMS = [forms.split() for forms in _IRREGULAR.split(",")]
_BASES = {form: forms[0] for forms in _FORMS for form in forms[1:]}
_PARTICIPLES = {form: forms[-1] for forms in _FORMS for form in forms}
_NOUN_IN_S = re.compile(r".*(ss|us|is|ics|series|species)|news|.{1,3}(?<!has)(?<!ies)")
_NOUN_IN_LY = _words("family assembly supply ally italy rally monopoly anomaly rockabilly july")
_ADJECTIVE = re.compile(r".{3,}(ous|ful|ble|ary|ern|ic|ical|ient)")
_DOER = re.compile(r".{3,}(er|or)s?")


def is_past(word: str) -> bool:
    """Whether it may be a verb's past tense or participle."""
    word = word.rpartition("-")[2]
    return word in _BASES or (len(word) > 3 and word.endswith("ed") and not word.endswith("eed"))


def is_present(word: str) -> bool:
    """Whether it may be a verb as in "owns". A plural noun looks the same."""
    return word.endswith("s") and word not in SMALL and not _NOUN_IN_S.fullmatch(word)


def is_verb(word: str) -> bool:
    return word in FINITE or is_past(word) or is_present(word)


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (
        len(word) > 4 and word.endswith(("ly", "-wise")) and word not in _NOUN_IN_LY
    )


def is_adjective(word: str) -> bool:
    return bool(_ADJECTIVE.fullmatch(word))


def is_doer(noun: str) -> bool:
    return bool(_DOER.fullmatch(noun))


@lru_cache(maxsize=10_000)
def root(word: str) -> str:
    """What the forms of a verb share with each other and with its doer: "own" for "owner"."""
    word = re.sub(r"(?<=..)(ies|ied)$", "y", _BASES.get(word, word))
    word = re.sub(r"(?<=...)ing$|(?<=.[^e])ed$|(?<=..[^s])s$", "", word)
    # An employee is no employer.
    word = re.sub(r"(?<=...)(er|or)$|(?<=.[^e])e$", "", word)
    return re.sub(r"([^e])\1$", r"\1", word)


def is_form_of(word: str, verbs: frozenset[str]) -> bool:
    return bool(word) and not is_doer(word) and root(word) in map(root, verbs)


def participle(verb: str) -> str:
    base = _base(verb)
    if known := _PARTICIPLES.get(verb) or _PARTICIPLES.get(base):
        return known
    if is_past(verb):
        return verb
    return re.sub(r"(?<![aeiou])y$", "i", base).removesuffix("e") + "ed"


def third_person(base: str) -> str:
    if base == "have":
        return "has"
    if re.search(r"(s|sh|ch|x|o)$", base):
        return base + "es"
    return re.sub(r"(?<![aeiou])y$", "ie", base) + "s"


def _base(verb: str) -> str:
    if not is_present(verb):
        return verb
    return re.sub(r"(?<=ss|sh|ch)es$|(?<=[xo])es$|s$", "", re.sub(r"(?<=..)ies$", "y", verb))
