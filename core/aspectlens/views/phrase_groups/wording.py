"""The kinds of word in a trial's phrases, and the key that all spellings of a word share."""

import re
from functools import lru_cache

# These report on a thing, count it or dose it, and are no part of its name.
_FILLER = """
    according achieved added adding addition adjusted administered administration age aged aim
    allocated alone analysis arm assessed assigned associated average background baseline beneficial
    benefit better bid blind blinded caused change combination combined compared comparison
    completed concentration conclusion continued controlled daily day decline decrease decreased
    design developed development difference dosage dose dosing effective endpoint enrolled evaluated
    evaluation fall fell fewer finding followed following frequency given greater group higher hour
    improve improved improvement incidence included including increase increased increasing
    individual induced initial intervention introduction least less level lower lowered lowering
    main material mean measure measured measurement median method monotherapy month monthly number
    objective observed occurred occurrence old orally outcome overall parameter participant patient
    people percent period person plus population presence prevalence prevent prevented proportion
    randomised randomly receive received receiving recorded recruited reduce reduced reducing
    reduction regimen related remained reported respectively result rise rose score setting severity
    showed significant significantly similar studied study subject tablet taken taking treated trial
    twice unchanged undergoing underwent use used using value week weekly well year
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    mg kg m2 ng pg µg μg mcg ml dl iu mol mmol nmol pmol µmol μmol mm hg mmhg min ci rr sd
    hundred thousand add-on follow-up run-in
"""
_FILLER_PAIRS = """
    hazard ratio, odds ratio, rate ratio, risk ratio, confidence interval, relative risk, end point,
    long term, short term, low dose, high dose, fixed dose, single dose, double blind, single blind,
    open label
"""
# After a name, these leave its meaning as it is: "enalapril therapy", "pain intensity".
_TAILS = """
    class control course duration intensity management mellitus profile program scale session
    supplement supplementation therapy training
"""
# These belong in a name, as in "heart rate", but are no name alone or with one another.
_VAGUE = """
    acid action active activity acute adverse care chronic clinical condition data disease disorder
    dysfunction early effect efficacy episode evening event factor failure first function gain high
    home index infusion injection left length life long low major mild moderate morning new normal
    onset oral plasma pressure primary progression quality rate ratio relief response right risk
    secondary serum severe short side single standard status syndrome system term test time total
    type usual
"""
# After a name, these make it another thing: "calcium antagonist".
OTHER_THINGS = {"agonist", "antagonist", "blocker", "enzyme", "inhibitor", "receptor"}
TAKES_OF = {"quality", "length", "range", "loss", "shortness", "fear", "return", "standard"}
SYNONYMS = {
    "death": "mortality",
    "died": "mortality",
    "side effect": "adverse event",
    "adverse effect": "adverse event",
    "adverse reaction": "adverse event",
    "hospital admission": "hospitalisation",
    "tolerated": "tolerability",
    "vitamin d3": "vitamin d",
    **dict.fromkeys(("drug therapy", "drug treatment", "agent", "drug", "medication"), "therapy"),
    "treatment": "therapy",
}
_SPELLINGS = (
    (r"['’]s?$", ""),
    (r"-", " "),
    (r"^type [1i] ", "type1"),
    (r"^type (2|ii) ", "type2"),
    (r"^(non|no|anti|without) ", r"\1"),
    (r"α", "alpha"),
    (r"β", "beta"),
    (r"(?<=..)ies$", "y"),
    (r"(?<=ss|sh|ch)es$|(?<=..[^siu])s$", ""),
    (r"[ao]e(?=..)", "e"),
    (r"(?<=...[iy])z(?=e|ing|ation)", "s"),
    (r"(?<=...)our", "or"),
    (r"(?<=[tb])re$", "er"),
    (r"mme$", "m"),
    (r"ph", "f"),
    (r"ll", "l"),
    (r"(?<=inhibit)ion$", "or"),
    (r"(?<=block)ade$", "er"),
)
_SPELLING_RULES = [(re.compile(pattern), replacement) for pattern, replacement in _SPELLINGS]


@lru_cache(maxsize=50_000)
def key_of(word: str) -> str:
    key = word.lower()
    for pattern, replacement in _SPELLING_RULES:
        if pattern.search(key):  # few apply, and looking is quicker than replacing
            key = pattern.sub(replacement, key)
    return key


FILLER_KEYS = frozenset(map(key_of, _FILLER.split()))
FILLER_PAIR_KEYS = {tuple(map(key_of, pair.split())) for pair in _FILLER_PAIRS.split(",")}
TAIL_KEYS = frozenset(map(key_of, _TAILS.split()))
VAGUE_KEYS = frozenset(map(key_of, _VAGUE.split())) | TAIL_KEYS | OTHER_THINGS
