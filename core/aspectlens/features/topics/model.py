"""Fitted topics: their terms, their names, and each record's weight in each."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from aspectlens._util.arrays import Floats
from aspectlens._util.errors import InputError, check_whole
from aspectlens._util.progress import Progress, no_progress
from aspectlens.corpus import Corpus, as_corpus
from aspectlens.display.prose import counted
from aspectlens.models.pretrained import Pretrained
from aspectlens.text.segmentation import UNSPACED, spaced_content_words, word_offsets
from aspectlens.text.stop_words import stem
from aspectlens.text.words import find_words

if TYPE_CHECKING:
    from aspectlens.features.topics.network import TopicNetwork


_TERMS_IN_A_NAME = 3
_LONG_NAME = 36  # characters; phrases can make a name too long for a legend
_KEY_TERMS = 6
_MAX_KEY_RANK = 300  # a term further down a topic's list explains nothing


class TermUsage(NamedTuple):
    """How each topic's texts use the vocabulary. Topics that earlier versions stored lack this."""

    scores: Floats  # (topics, terms)
    phrases: pd.DataFrame  # topic, word, and the phrase that is listed in the word's place


@dataclass(frozen=True, eq=False, repr=False)
class Topics:
    """Topics numbered from 0, the largest first. Get them from `fit_topics`.

    `weights` has shape (records, k). A row sums to 1, or is zeros if there is no content word.
    `fitted_on` is the number of texts in the sample that the model was trained on. `aspect` names
    the aspect whose passages were read, and is None if whole texts were read. `notes` has any
    warnings about the texts' language.
    """

    weights: Floats
    seed: int
    fitted_on: int
    aspect: str | None
    _model: Pretrained
    _counts: pd.DataFrame  # each term of the vocabulary, and its count in the sample
    _center: Floats  # the mean of the sample's word-piece vectors
    _layers: dict[str, NDArray[Any]]  # the network's state dict
    notes: tuple[str, ...] = ()
    _segmented: bool = False  # whether its terms are found as in other languages than English
    _usage: TermUsage | None = None

    def __len__(self) -> int:
        return int(self.weights.shape[1])

    def __repr__(self) -> str:
        return f"<{len(self)} topics of {len(self.weights):,} records>"

    def terms(self, n: int = 10) -> pd.DataFrame:
        """Return each topic's n top terms, best first, in the columns topic, term and score.

        A term is a word, or the phrase that the word mostly stands in. The score is p log(p / q),
        for the word's probability p in the topic and q in all texts. It is lowered if the word
        shares no text with some of the topic's leading words.
        """
        check_whole("n", n, 1, usual=10)
        rows = [
            (topic, term, self._scores[topic, position])
            for topic in range(len(self))
            for position, term in islice(self._listed(topic, self._ranked[topic]), n)
        ]
        types = {"topic": "int64", "term": "str", "score": "float64"}
        return pd.DataFrame(rows, columns=list(types)).astype(types)

    @cached_property
    def names(self) -> list[str]:
        """Each topic's first three terms, or two if they are long, joined by commas.

        A term and its plural count as one. If an earlier topic has the same name, the topic's
        number is added in brackets.
        """
        names: list[str] = []
        for topic in range(len(self)):
            best = self._without_plurals(topic, own_words(self, topic)[:20])
            name = ", ".join(best[:_TERMS_IN_A_NAME])
            if self._usage is not None and len(name) > _LONG_NAME:
                name = ", ".join(best[: _TERMS_IN_A_NAME - 1])
            names.append(f"{name} ({topic})" if name in names else name)
        return names

    def keywords(self, topics: Iterable[int], n: int = 6) -> dict[str, list[str]]:
        """Turn these topics into aspects for `Lens.from_keywords`, with up to n keywords each.

        A keyword can serve only one aspect, so it goes to the topic where it scores highest.
        """
        check_whole("n", n, 1, usual=10)
        chosen = list(dict.fromkeys(topics)) if isinstance(topics, Iterable) else [topics]
        if not chosen or not all(
            isinstance(topic, int | np.integer) and 0 <= topic < len(self) for topic in chosen
        ):
            raise InputError(f"{chosen!r} is no list of topics. Number them 0 to {len(self) - 1}.")
        best_topic = np.array(chosen)[self._scores[chosen].argmax(axis=0)]
        aspects: dict[str, list[str]] = {}
        taken: set[tuple[str, ...]] = set()  # two topics can reach one phrase by different words
        for topic in chosen:
            best = self._ranked[topic]
            best = best[(best_topic[best] == topic) & (self._scores[topic, best] > 0)]
            terms = self._without_plurals(topic, best[: 4 * n])
            words = [term for term in terms if tuple(find_words(term)) not in taken][:n]
            taken.update(tuple(find_words(term)) for term in words)
            if not words:
                raise InputError(
                    f"The topic “{self.names[topic]}” has no terms that the other chosen topics "
                    "lack. Leave it out."
                )
            # A name of one word, such as "text", could clash with a column of the results.
            aspects[" and ".join(words[:2]) if len(words) > 1 else f"{words[0]} topic"] = words
        return aspects

    def infer(self, corpus: Corpus | pd.DataFrame | Iterable[str]) -> Floats:
        """Return the `weights` of other records. Each is read whole, even if `aspect` is set."""
        return self._infer(whole_texts(as_corpus(corpus).table))

    @cached_property
    def fingerprint(self) -> str:
        """A short hash of the topics' term distributions, which tells one fit from another."""
        return hashlib.sha256(self._layers["term_logits"].tobytes()).hexdigest()[:16]

    def _key_terms(self, text: str, topic: int) -> list[str]:
        """Return the topic's top terms that occur in the text, best first."""
        best = self._ranked[topic, :_MAX_KEY_RANK]
        words = set(find_words(as_terms([text], self._segmented)[0].lower()))
        present = [at for at in best[self._scores[topic, best] > 0] if self._terms[at] in words]
        return [term for _, term in islice(self._listed(topic, present, text), _KEY_TERMS)]

    def _listed(
        self, topic: int, positions: Iterable[int], text: str | None = None
    ) -> Iterator[tuple[int, str]]:
        """Yield each word's position and term, unless an earlier term has a form of the word.

        With a text, a word gives way to its phrase only if the text has that phrase.
        """
        seen: set[str] = set()
        phrases: list[str] = []
        for position in positions:
            word = self._terms[position]
            if self._usage is None:
                yield position, word
            elif stem(word) not in seen:
                term = self._phrases.get((topic, word), word)
                if text is not None and not re.search(term_pattern(term), text, re.IGNORECASE):
                    term = word
                parts = [term[start:end] for start, end in word_offsets(term)]
                seen.update(map(stem, [word, *parts, "".join(parts)]))  # "mm Hg" is also "mmHg"
                # "Diastolic blood pressure" adds too little to "blood pressure".
                if not any(earlier in f" {' '.join(parts)} " for earlier in phrases):
                    phrases += [f" {' '.join(parts)} "] * (len(parts) > 1)
                    yield position, term

    def _infer(self, texts: Sequence[str], progress: Progress = no_progress) -> Floats:
        from aspectlens.features.topics.network import Vocabulary, infer_shares

        network, vocabulary = copy_network(self), Vocabulary(vocabulary_terms(self))
        spaced = as_terms(texts, self._segmented)
        return infer_shares(network, vocabulary, self._model, self._center, spaced, progress)

    @cached_property
    def _dominant(self) -> NDArray[np.intp]:
        return np.where(self.weights.any(axis=1), self.weights.argmax(axis=1), -1)

    @cached_property
    def _terms(self) -> NDArray[np.object_]:
        return self._counts["term"].to_numpy(dtype=object)

    @cached_property
    def _scores(self) -> NDArray[np.float64]:
        if self._usage is not None:
            return self._usage.scores.astype(float)
        logits = self._layers["term_logits"].astype(float)
        logs = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
        counts = self._counts["count"].to_numpy(dtype=float)
        return np.asarray(np.exp(logs) * (logs - np.log(counts / counts.sum())))

    @cached_property
    def _ranked(self) -> NDArray[np.intp]:
        return np.argsort(-self._scores, axis=1, kind="stable")

    @cached_property
    def _phrases(self) -> dict[tuple[int, str], str]:
        rows = () if self._usage is None else self._usage.phrases.to_numpy()
        return {(topic, word): phrase for topic, word, phrase in rows}

    def _without_plurals(self, topic: int, positions: NDArray[np.intp]) -> list[str]:
        """Return the terms at these positions, keeping only the first of "phone" and "phones"."""
        firsts: dict[str, str] = {}
        for _, term in self._listed(topic, positions):
            firsts.setdefault(term.removesuffix("s"), term)
        return list(firsts.values())


def own_words(topics: Topics, topic: int) -> NDArray[np.intp]:
    """Return the positions of the words that may describe a topic, best first.

    A topic of a few short texts has few words that it uses more than the others do.
    """
    ranked = topics._ranked[topic]
    if topics._usage is None:
        return np.asarray(ranked)
    return np.asarray(ranked[: max(np.count_nonzero(topics._scores[topic] > 0), 1)])


def top_terms(topics: Topics, topic: int, n: int) -> list[str]:
    return [term for _, term in islice(topics._listed(topic, own_words(topics, topic)), n)]


def term_pattern(term: str) -> str:
    """Return a pattern that finds the term, and no part of a longer word."""
    edge = rf"[^\W{UNSPACED}]"
    before = f"(?<!{edge})" if re.match(edge, term[0]) else ""
    after = f"(?!{edge})" if re.match(edge, term[-1]) else ""
    return before + re.escape(term) + after


def whole_texts(table: pd.DataFrame) -> list[str]:
    """Join each record's title and text, unless the text already begins with the title."""
    pairs = zip(table["title"].tolist(), table["text"].tolist(), strict=True)
    return [text if text.startswith(title) else f"{title}\n{text}" for title, text in pairs]


def as_terms(texts: Sequence[str], segmented: bool) -> Sequence[str]:
    """Return the texts in a form in which `find_words` finds their terms."""
    return list(map(spaced_content_words, texts)) if segmented else texts


def dominant_topics(topics: Topics) -> NDArray[np.intp]:
    """Return each record's topic of highest weight, or -1 where the record has no topic."""
    return topics._dominant


def vocabulary_terms(topics: Topics) -> list[str]:
    return list(topics._terms)


def copy_network(topics: Topics) -> "TopicNetwork":
    """Build a copy of the fitted network, which can be trained without changing the topics."""
    import torch

    from aspectlens.features.topics.network import TopicNetwork

    network = TopicNetwork(len(topics._terms), len(topics), len(topics._center))
    network.load_state_dict({name: torch.tensor(array) for name, array in topics._layers.items()})
    return network


def encoder_name(topics: Topics) -> str:
    return topics._model.name


def describe_topics(topics: Topics) -> str:
    within = "" if topics.aspect is None else f" within {topics.aspect}"
    return f"{len(topics)} topics{within}, learnt from {counted(topics.fitted_on, 'text')}"
