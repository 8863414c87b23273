"""Tell whether a sentence leans on the one before it, by rules and without a model."""

import re

# Whatever follows these, they point back.
_ALWAYS = (
    r"and(?!/)|but(?! for\b)|or|nor|also|moreover|furthermore|additionally|nevertheless"
    r"|nonetheless|therefore|thus(?! far\b)|hence|consequently|conversely|accordingly|meanwhile"
    r"|anyways?|then(?!-)|afterwards?|thereafter|subsequently|alternatively|likewise|indeed"
    r"|for (?:example|instance)|in fact|in other words|on the (?:other hand|contrary)"
    r"|(?:that|this) (?:being |having been )?said|having said that|even so|lastly|by contrast"
    r"|(?:in (?:addition|contrast|comparison)|similarly)(?! (?:to|with)\b)"
    r"|(?:as a (?:result|consequence)|instead)(?! of\b)"
)
# These have other uses, as in "However hard it is" and "Still water", unless a new clause follows.
_BEFORE_A_CLAUSE = (
    r"however|so|yet|still|plus|besides|otherwise|rather|finally|next|second(?:ly)?|third(?:ly)?"
    r"|further|again|briefly|specifically|in (?:conclusion|summary|short|brief|particular|turn)"
)
_SUBJECT = (
    r"(?:i|we|you|he|she|it|they|there|this|these|those|that|the|a|an|my|our|their|its|no"
    r"|if|when|after|in|for|as|now|be|do|don)\b"
)
_OPENER = re.compile(
    rf"\W*(?:(?:{_ALWAYS})\b(?!-\w)"
    rf"|(?:{_BEFORE_A_CLAUSE}|though|that is)\s*(?:[,:;–—]|- |\.\.)"
    rf"|(?:however|so|yet|still|plus|otherwise) {_SUBJECT}"
    # "However" opens a clause of its own only before a degree: "However hard it is".
    r"|however (?!(?:much|many|\w+ly|\w+ (?:it|they|you|we|i|he|she|the|this))\b))",
    re.IGNORECASE,
)
_ODDS_RATIO = re.compile(r"\W*OR\W*\d")


def opens_with_connective(sentence: str) -> bool:
    """Whether a quote would start with a dangling connective, as "However, ..." does.

    "Although X, Y" and "Because X, Y" hold both of their parts, so they do not count.
    """
    opening = " ".join(sentence[:120].split())
    return bool(_OPENER.match(opening)) and not _ODDS_RATIO.match(opening)
