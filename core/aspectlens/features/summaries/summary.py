"""The `Summary` that users get, and the step from a query to its quotes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from aspectlens._util.errors import check_whole
from aspectlens.display.html import notebook_frame, quoted_record, small_print
from aspectlens.display.prose import counted
from aspectlens.features.summaries.query import Query
from aspectlens.features.summaries.selection import Stratum

_LONGEST = 2_000


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Verbatim quotes from a set of texts.

    `sentences` has a row per quote: id, field, start, end, text, sentiment, and support, the
    number of texts that say much the same, its own included. `agreement` lists those texts, each
    with its closest sentence: quote (a row of `sentences`), id, field, start, end, text.
    Where a quote is in one of a study's themes, these are the theme's texts.
    `texts` and `shares` are counted as in `Study.matrix`, so a text may be in several shares.
    """

    sentences: pd.DataFrame
    agreement: pd.DataFrame
    texts: int  # how many speak of the subject
    shares: dict[str, float] = field(default_factory=dict)  # of those texts, with each sentiment
    keywords: list[str] = field(default_factory=list)  # what sets the texts apart, where asked

    @property
    def text(self) -> str:
        """The quotes, joined by spaces."""
        return " ".join(self.sentences["text"])

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Summary({self.text!r})"

    def _repr_html_(self) -> str:
        """Each quote with its source."""
        shares = [f"{share:.0%} {name}" for name, share in self.shares.items()]
        parts = [small_print(" · ".join([f"Quotes from {counted(self.texts, 'text')}", *shares]))]
        quotes = self.sentences[["id", "text", "sentiment", "support"]]
        for (id, text, sentiment, support), why in zip(
            quotes.to_numpy(), differences_of(self), strict=True
        ):
            said = f"said in {counted(support, 'text')}"
            source = filter(None, [f"id: {id}", sentiment, said])
            parts += [small_print(why)] * bool(why)
            parts.append(quoted_record(f"“{text}”", " · ".join(source)))
        return notebook_frame(parts)


@dataclass(frozen=True, eq=False)
class Comparison:
    """What each of two groups of texts says more often than the other, and what both say.

    The quotes of `only_a` and `only_b` have a column `difference`, with the counts and the test
    behind each. It is empty if a group has under 20 texts, and `is_tested` is then False.
    """

    only_a: Summary
    only_b: Summary
    both: Summary
    is_tested: bool = False


def differences_of(summary: Summary) -> list[str]:
    """For each quote, the tested difference that heads it, or "" if it is under the same one."""
    own = list(summary.sentences.get("difference", [""] * len(summary.sentences)))
    return [text * (text != before) for before, text in pairwise(["", *own])]


def summary_of(query: Query, words: int, *, balanced: bool = False) -> Summary:
    """Summarise the relevant sentences. If `balanced`, each sentiment gets its share of quotes."""
    shares = query.quotas()
    order = np.argsort(-shares, kind="stable").tolist() if balanced else []
    parts = [(query.with_sentiment(at).relevance, shares[at]) for at in order]
    # A sentiment may be found only in sentences that have another too.
    if not parts or not all(part.any() for part, share in parts if share >= 0.5):
        parts = [(query.relevance, 1.0)]
    total = sum(share for part, share in parts if part.any())
    strata = [query.stratum(part, share / total) for part, share in parts if part.any()]
    return select_quotes(query, strata or [query.stratum(query.relevance)], words)


def select_quotes(
    query: Query, strata: Sequence[Stratum], words: int, keywords: Sequence[str] = ()
) -> Summary:
    """Choose quotes from the strata, and find the texts that agree with each."""
    check_whole("words", words, 1, _LONGEST, usual=60)
    index, selector = query.summarizer.index, query.summarizer.selector
    chosen = np.array(selector.select(strata, words), dtype=np.intp)
    too_long = not len(chosen)
    if too_long:
        chosen = np.array(selector.select(strata, max(index.lengths, default=1))[:1], dtype=np.intp)
    if len(query.rows) == 1:
        chosen.sort()
    agreeing = [query.support(sentence) for sentence in chosen]
    support = np.array([len(found) for found in agreeing], dtype=int)
    names = np.array([*query.sentiments, ""])
    sentences = index.places(chosen).assign(
        sentiment=pd.array(names[query.sentiment_ids[chosen]], dtype="str"), support=support
    )
    agreement = pd.concat([index.places(chosen[:0]), *agreeing], ignore_index=True)
    agreement.insert(0, "quote", np.repeat(np.arange(len(chosen)), support))
    texts, *counts = query.counts().tolist()
    shares = {name: n / max(texts, 1) for name, n in zip(query.sentiments, counts, strict=True)}
    return Summary(
        sentences=_openings(sentences, words) if too_long else sentences,
        agreement=agreement,
        texts=texts,
        shares=shares if any(counts) else {},
        keywords=list(keywords),
    )


def _openings(sentences: pd.DataFrame, words: int) -> pd.DataFrame:
    """The first words of sentences that are longer than the whole summary may be."""
    texts = []
    for text in sentences["text"]:
        rest = text.split(maxsplit=words)[words:]
        texts.append(text[: len(text) - len("".join(rest))][: 30 * words].rstrip())
    ends = sentences["start"] + np.array(list(map(len, texts)), dtype=int)
    return sentences.assign(text=pd.array(texts, dtype="str"), end=ends)
