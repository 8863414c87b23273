"""Suggest aspects from the texts alone: what their writers judge, not what they bought.

`usage` counts how each word is used, `vocabulary` adds what it means, and `grouping` weighs the
general qualities of `qualities.toml` against the nouns that these texts judge.
"""

import hashlib
import re
from dataclasses import dataclass
from functools import partial

from aspectlens._util.errors import InputError, check_count
from aspectlens._util.progress import Progress
from aspectlens.corpus import Corpus
from aspectlens.display.prose import counted
from aspectlens.features.suggestions.grouping import choose_aspects
from aspectlens.features.suggestions.vocabulary import read_vocabulary
from aspectlens.lenses import Lens
from aspectlens.lenses.keywords.definition import JudgedAspects
from aspectlens.models.pretrained import MULTILINGUAL
from aspectlens.pipeline import originals
from aspectlens.text.language import notable_share_not_english, texts_or_titles
from aspectlens.text.stop_words import stems

USUAL_COUNT = 10
LENS_NAME = "suggested"
OTHER_LANGUAGES = (
    "Suggested aspects are rougher for texts that are not English, so check their keywords. "
    "General qualities, such as price, keep their English names."
)
LITTLE_JUDGED = (
    "These texts hold little praise or blame, so the suggested aspects may be only their subjects. "
    "Topics may describe them better."
)

_FEWEST_TEXTS = 10
_SAMPLE_BYTES = 700_000  # about 130,000 English words
_RECORD_CHARACTERS = 1_500
_STAGE = "Suggesting aspects"
_RESEARCH = re.compile(
    r"\b(?:randomi[sz]ed|placebo|trials?|patients|participants|significant(?:ly)?|conclusions?"
    r"|methods?|objectives?|hypothes[ie]s|stud(?:y|ies)|propose[ds]?|this paper|results|analysis"
    r"|investigated?|evaluated?|efficacy|associated|experiments?|approach)\b"
)
_RESEARCH_WORDS = 2  # different ones, from which a text reads as an abstract
_TEXTS_CHECKED = 200
_FEW_VERDICTS = 0.008  # of the content words


@dataclass(frozen=True)
class Suggestions:
    """The aspects, most judged first, and what the user should know about them."""

    aspects: JudgedAspects
    notes: list[str]

    @property
    def lens(self) -> Lens:
        return Lens.from_keywords(self.aspects, name=LENS_NAME)

    def lacking(self, draft: str) -> dict[str, list[str]]:
        return lacking(self.aspects, draft)


def lacking(aspects: dict[str, list[str]], draft: str) -> dict[str, list[str]]:
    """The aspects that a typed draft does not have yet, without the keywords that it has."""
    typed, new = {*stems(draft)}, {}
    for name, keywords in aspects.items():
        left = [keyword for keyword in keywords if not typed.issuperset(stems(keyword))]
        has_main_words = keywords[0] not in left or len(left) < len(keywords) - 1
        if not (has_main_words or typed.issuperset(stems(name))):
            new[name] = left
    return new


def suggest(corpus: Corpus, n: int, progress: Progress) -> Suggestions:
    check_count(n, "n")
    progress(_STAGE, 0, 1)
    sample = _sample(corpus)
    if reason := _obstacle(sample):
        raise InputError(reason)
    english = not notable_share_not_english(texts_or_titles(*originals(corpus)))
    if not english:
        progress("Getting the multilingual model, 480 MB on its first use", 0, 1)
        MULTILINGUAL.folder()
    vocabulary = read_vocabulary(sample, partial(progress, _STAGE), english=english)
    aspects = choose_aspects(vocabulary, n)
    if not aspects:
        raise InputError(
            "Nothing is judged in several of these texts, so there is no aspect to suggest. "
            "Check that the right column was read as the text, or name your own aspects."
        )
    notes = [] if english else [OTHER_LANGUAGES]
    if vocabulary.verdict_share < _FEW_VERDICTS:
        notes.append(LITTLE_JUDGED)
    if len(aspects) < n:
        notes.append(
            f"These texts bear out only {counted(len(aspects), 'aspect')}. Add texts to see more."
        )
    return Suggestions(JudgedAspects(aspects), notes)


def obstacle(corpus: Corpus) -> str:
    """Why no aspects can be suggested for these texts, or "". It needs no model."""
    return _obstacle(_sample(corpus))


def reads_as_abstracts(corpus: Corpus) -> bool:
    return _are_abstracts(_sample(corpus))


def _are_abstracts(sample: list[str]) -> bool:
    checked = sample[:_TEXTS_CHECKED]
    abstracts = sum(len({*_RESEARCH.findall(text.lower())}) >= _RESEARCH_WORDS for text in checked)
    return abstracts > len(checked) / 2


def _obstacle(sample: list[str]) -> str:
    if _are_abstracts(sample):
        return (
            "These texts read as research abstracts, and suggestions are made for opinions. "
            "Use the lens pico for trials, or paper for other fields. Topics show their subjects."
        )
    if len(sample) < _FEWEST_TEXTS:
        return (
            f"Suggesting aspects takes at least {_FEWEST_TEXTS} different texts, not "
            f"{len(sample)}. Add texts, use a preset, or name your own aspects."
        )
    return ""


def _sample(corpus: Corpus) -> list[str]:
    """The openings of distinct records, chosen and ordered by hash, whatever the rows' order."""
    records = {
        f"{title}\n{text}".strip()[:_RECORD_CHARACTERS].encode(errors="replace")
        for title, text in zip(*originals(corpus), strict=True)
    }
    sample, size = [], 0
    for record in sorted(records - {b""}, key=lambda record: hashlib.sha256(record).digest()):
        sample.append(record.decode())
        if (size := size + len(record)) >= _SAMPLE_BYTES:
            break
    return sample
