"""How a sample of texts uses each word: how often, as a noun, as something judged or bought.

A few function words mark these, so no tagger is needed. "The strap is" and "a great
strap" judge a strap; "this strap" and "my strap" are about the purchase itself.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from aspectlens.features.suggestions.markers import Markers
from aspectlens.features.suggestions.qualities import cues, filler
from aspectlens.text.stop_words import is_worth_listing
from aspectlens.text.words import Words

_PREPOSITIONS = frozenset({"in", "on", "at", "for", "with", "from", "to", "of", "into", "by"})
_JOINING_GAPS = frozenset({"", " ", "  ", "-", " - ", "'", "’", " '", " ' "})
_LONGEST_NOUN_PHRASE = 3  # words after the determiner
_WINDOW = 5  # words on either side that are a word's company


@dataclass
class Usage:
    """The occurrences of one word or phrase, in all of its forms."""

    forms: Counter[str] = field(default_factory=Counter)
    texts: set[int] = field(default_factory=set)
    company: Counter[str] = field(default_factory=Counter)  # the content words near it
    compounds: Counter[str] = field(default_factory=Counter)  # such as "battery life"
    as_noun: int = 0
    determined: int = 0  # after "the", "this" and the like
    pointed_at: int = 0  # after "this", "my" and the like
    judged: int = 0
    describing: int = 0  # after "is", "very" and the like
    as_name: int = 0  # with a capital within a sentence, beside a word without one

    @property
    def spelling(self) -> str:
        return min(self.forms, key=lambda form: (-self.forms[form], form))

    @property
    def count(self) -> int:
        return self.forms.total()


def base_form(term: str) -> str:
    """The singular. A stem would not do, because it joins "useful" to "use"."""
    if term.endswith("ies") and len(term) > 4:
        return term[:-3] + "y"
    if term.endswith(("sses", "shes", "ches", "xes")):
        return term[:-2]
    return term if len(term) < 4 or term.endswith(("ss", "us", "is")) else term.removesuffix("s")


def count_usage(words: Words, markers: Markers) -> dict[str, Usage]:
    """The usage of each content word by its base form, and of the qualities' phrases."""
    counter = _UsageCounter(markers)
    for row, forms in _runs(words):
        counter.read(row, forms)
    return dict(sorted(counter.found.items()))


def _runs(words: Words) -> Iterator[tuple[int, list[str]]]:
    """Each run of words without punctuation between them, with its record."""
    joins = [gap in _JOINING_GAPS for gap in words.gaps]
    run: list[str] = []
    columns = (words.rows.tolist(), words.form_ids.tolist(), words.after.tolist())
    for row, form, gap in zip(*columns, strict=True):
        run.append(words.forms[form])
        if not joins[gap]:
            yield row, run
            run = []


class _UsageCounter:
    def __init__(self, markers: Markers) -> None:
        self.found: dict[str, Usage] = defaultdict(Usage)
        self._markers, self._determiners = markers, markers.pointers | markers.articles
        self._phrases = {cue for cue in cues() if " " in cue}
        self._openers = {phrase.split()[0] for phrase in self._phrases}
        self._verdicts = {*filler()["praise"], *filler()["blame"]}
        self._idle = {*filler()["idle"], *markers.others}
        # In "battery life" and "picture quality", it is the first word that is judged.
        self._abstract = {*filler()["vague"], *filler()["times"], *cues()}

    def read(self, row: int, forms: list[str]) -> None:
        run = [form.lower() for form in forms]
        keys = [
            base_form(term) if is_worth_listing(term) and term not in self._idle else ""
            for term in run
        ]
        for at, key in enumerate(keys):
            if run[at] in self._openers:
                for phrase in self._phrases & {" ".join(run[at : at + size]) for size in (2, 3)}:
                    self.found[phrase].forms[phrase] += 1
                    self.found[phrase].texts.add(row)
            if not key:
                continue
            usage = self.found[key]
            usage.forms[run[at]] += 1
            usage.texts.add(row)
            usage.company.update(keys[max(at - _WINDOW, 0) : at] + keys[at + 1 : at + 1 + _WINDOW])
            if at:
                usage.describing += run[at - 1] in self._markers.degrees
                usage.as_name += forms[at].istitle() and any(
                    map(str.islower, forms[at - 1 : at + 2])
                )
            if at + 1 == len(run) or not keys[at + 1] or run[at + 1] in self._markers.links:
                self._read_noun_phrase(run, keys, at)

    def _read_noun_phrase(self, run: list[str], keys: list[str], last: int) -> None:
        first = last
        while first and keys[first - 1] and run[first - 1] not in self._markers.links:
            if last - first + 1 == _LONGEST_NOUN_PHRASE:
                break
            first -= 1
        determiner = run[first - 1] if first and run[first - 1] in self._determiners else ""
        is_linked = last + 1 < len(run) and run[last + 1] in self._markers.links
        is_rated = not self._verdicts.isdisjoint(run[first:last])
        if not (determiner or is_linked or is_rated):
            return
        # In "the pizza at this place is good", it is not the place that is good.
        before = first - 1 - bool(determiner)
        is_subject = is_linked and not (before >= 0 and run[before] in _PREPOSITIONS)
        heads = [last]
        if first < last and run[last - 1] not in self._verdicts:
            for at in (last - 1, last):
                self.found[keys[at]].compounds[f"{run[last - 1]} {run[last]}"] += 1
            if keys[last] in self._abstract and keys[last - 1] not in self._abstract:
                heads.append(last - 1)
        for usage in (self.found[keys[at]] for at in heads):
            usage.as_noun += 1
            usage.determined += bool(determiner)
            usage.pointed_at += determiner in self._markers.pointers
            usage.judged += is_subject or is_rated
