"""The senses of the Penn Discourse Treebank 3, to its second level, and their plain names."""

from aspectlens.errors import InputError

# Where several share a plain name, the first is what that name stands for in a user's labels.
PLAIN_NAMES = {
    "Comparison.Contrast": "contrast",
    "Comparison.Concession": "contrast",
    "Comparison.Similarity": "similarity",
    "Contingency.Cause": "cause",
    "Contingency.Purpose": "purpose",
    "Contingency.Condition": "condition",
    "Contingency.Negative-condition": "condition",
    "Temporal.Asynchronous": "time",
    "Temporal.Synchronous": "time",
    "Expansion.Conjunction": "conjunction",
    "Expansion.Level-of-detail": "restatement",
    "Expansion.Equivalence": "restatement",
    "Expansion.Instantiation": "example",
    "Expansion.Manner": "manner",
    "Expansion.Disjunction": "alternative",
    "Expansion.Substitution": "alternative",
    "Expansion.Exception": "alternative",
}
SENSES = list(PLAIN_NAMES)
KINDS_OF_SENSE = list(dict.fromkeys(PLAIN_NAMES.values()))

_BY_NAME = {
    name.lower(): sense
    for sense in reversed(SENSES)
    for name in (PLAIN_NAMES[sense], sense.partition(".")[2], sense)
}


def full_sense(name: str) -> str:
    """The sense that a label means, be it "cause", "Cause" or "Contingency.Cause.Reason"."""
    # The treebank adds "+Belief" and "+SpeechAct" to some senses.
    key = ".".join(name.strip().lower().split(".")[:2]).partition("+")[0]
    if key not in _BY_NAME:
        raise InputError(
            f"{name!r} is not a sense. Use one of {', '.join(KINDS_OF_SENSE)}, "
            "or a PDTB-3 label such as Contingency.Cause."
        )
    return _BY_NAME[key]


def senses_named(name: str) -> list[str]:
    """All that a plain name or a top level covers, as "time" and "Temporal" do, or else one."""
    key = str(name).strip().lower()
    covered = [s for s in SENSES if key in (PLAIN_NAMES[s], s.partition(".")[0].lower())]
    return covered or [full_sense(str(name))]
