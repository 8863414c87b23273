"""Lenses that learn aspects and sentiments from a few keywords, without labels.

An encoder splits records into clauses and embeds their words, `model` predicts each clause's
aspects and sentiment, and `annotate` turns the predictions into what a study stores. These modules
load SciPy and ONNX Runtime, so they are imported only when a lens is fitted or restored.
"""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from aspectlens._util.errors import InputError
from aspectlens._util.files import write_atomically
from aspectlens._util.progress import Progress
from aspectlens._util.threads import one_blas_thread
from aspectlens.lenses.annotations import Annotations
from aspectlens.lenses.files import metadata, read_header
from aspectlens.lenses.keywords.definition import FORMAT, Definition, FittingSteps, absent_keywords
from aspectlens.lenses.keywords.multilingual.choice import (
    announce_and_fetch,
    language_notice,
    model_in_use,
    revision_of,
)
from aspectlens.lenses.protocol import LensInfo, LensModel
from aspectlens.models import GateHook
from aspectlens.models.pretrained import MINILM

if TYPE_CHECKING:
    from aspectlens.lenses.keywords.embeddings import ClauseEncoder
    from aspectlens.lenses.keywords.model import JointTopicModel
    from aspectlens.lenses.keywords.tables import Row

_SAMPLE_BYTES = 700_000  # about 130,000 English words
_RECORD_CHARACTERS = 3_000
_STAGE = "Learning the aspects"


class _Fitted(NamedTuple):
    """What a lens has learnt from one corpus, and the encoder that goes with it."""

    edition: int
    encoder: "ClauseEncoder"
    model: "JointTopicModel"
    tables: dict[str, list["Row"]]


@dataclass(frozen=True, repr=False, eq=False)
class KeywordLens(LensModel):
    """Keywords, and the model fitted to them on one corpus. `Lens.from_keywords` makes one."""

    _definition: Definition
    _fitted: _Fitted | None = None
    _notes: list[str] = field(default_factory=list)
    _is_preset: bool = False  # a preset gives no warning about keywords that are in no text
    _steps: FittingSteps = field(default_factory=FittingSteps)
    # Why the multilingual model reads, or "" if it does not. It is None until texts are seen.
    _language_notice: str | None = None

    @classmethod
    def from_file(cls, path: str | Path, *, is_preset: bool = False) -> Self:
        return cls(Definition.from_file(Path(path).expanduser()), _is_preset=is_preset)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The inverse of `to_bytes`."""
        from safetensors import SafetensorError
        from safetensors.numpy import load

        try:
            arrays = load(data)
            stored = read_header(data)
            if (stored["kind"], stored["format"]) != ("keywords", FORMAT):
                raise ValueError("another kind or format")
            definition = Definition.checked(**stored["definition"])
            lens = cls(definition, None, stored["notes"], stored.get("preset", False))
            if not arrays:
                return lens
            lens = replace(lens, _language_notice=stored.get("language", ""))
            return replace(
                lens, _fitted=_restore(lens._in_use, arrays, stored["learned"]["tables"])
            )
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                "The stored keyword lens is damaged, or from a later AspectLens. "
                "Upgrade AspectLens, or analyse the texts again."
            ) from error

    @property
    def info(self) -> LensInfo:
        definition, model = self._definition, self._in_use.model
        copied = asdict(definition)
        return LensInfo(
            name=definition.name,
            kind="keywords",
            aspects=list(definition.aspects),
            model=model or MINILM.name,
            revision=revision_of(model, self._fitted.edition if self._fitted else None),
            fingerprint=definition.fingerprint,
            sentiments=list(definition.sentiments),
            english_only=model is None,
            settings={"keywords": copied["aspects"], "sentiment_keywords": copied["sentiments"]},
            notes=[*filter(None, [self._language_notice]), *self._notes],
        )

    @property
    def _in_use(self) -> Definition:
        """The definition with the model that reads, which the texts' language may have chosen."""
        model = model_in_use(self._definition.model, bool(self._language_notice))
        return replace(self._definition, model=model)

    def for_language_of(self, titles: Sequence[str], texts: Sequence[str]) -> Self:
        """The lens with its model chosen, unless it names one or has chosen before."""
        if self._definition.model is not None or self._language_notice is not None:
            return self
        return replace(self, _language_notice=language_notice(titles, texts))

    @property
    def needs_fitting(self) -> bool:
        return True

    @property
    def parallel_shards(self) -> int:
        """This lens alternates between Python and its encoder, so two shards fill the cores."""
        return 2

    def to_toml(self) -> str:
        """The text of the file that `save` writes."""
        return self._definition.to_toml()

    def save(self, path: str | Path) -> None:
        """Write the keywords as TOML. What was learnt from a corpus stays with its study."""
        write_atomically(Path(path).expanduser(), self.to_toml().encode(errors="replace"))

    def fit(
        self, titles: Sequence[str], texts: Sequence[str], *, seed: int, progress: Progress
    ) -> Self:
        from aspectlens.lenses.keywords.editions import edition_to_fit

        edition = edition_to_fit(self._fitted.edition if self._fitted else None)
        lens = self.for_language_of(titles, texts)
        if lens._language_notice:
            announce_and_fetch(lens._language_notice, progress)
        fitted = lens._fit_sample(*draw_sample(titles, texts, seed), edition, progress)
        notes = [] if self._is_preset else _keyword_notes(self._definition, titles, texts)
        for note in notes:
            warnings.warn(note, stacklevel=2)
        return replace(lens, _fitted=fitted, _notes=notes)

    def _fit_sample(
        self, titles: list[str], texts: list[str], edition: int, progress: Progress
    ) -> _Fitted:
        from aspectlens.lenses.keywords.editions import parts_of, records_for
        from aspectlens.lenses.keywords.tables import describe_corpus

        definition = self._in_use
        with_polarity = bool(definition.sentiments)
        encoder, model_class = parts_of(edition, definition.model)
        records = records_for(encoder, titles, texts)
        if not len(records.words):  # there is nothing to learn from but the keywords themselves
            keywords = list(chain(*definition.aspects.values()))
            records = records_for(encoder, [""] * len(keywords), keywords)

        def report(done: int) -> None:
            progress(_STAGE, done, len(records.texts))

        report(0)
        with one_blas_thread():
            sample = encoder.encode_sample(records, report, with_polarity=with_polarity)
            model = model_class.fit(definition, encoder, records, sample, self._steps)
            tables = describe_corpus(definition, model, records.words, sample)
        report(len(records.texts))
        return _Fitted(edition, encoder, model, tables)

    def predict(
        self, titles: Sequence[str], texts: Sequence[str], gate_hook: GateHook | None = None
    ) -> Annotations:
        from aspectlens.lenses.keywords.annotate import annotate
        from aspectlens.lenses.keywords.editions import judge_of, records_for

        if self._fitted is None:
            raise InputError("This keyword lens has seen no texts yet. Pass it to analyze.")
        records = records_for(self._fitted.encoder, titles, texts)
        with_polarity = bool(self._definition.sentiments)
        batches = self._fitted.encoder.encode(records, with_polarity=with_polarity)
        with one_blas_thread():
            judge = judge_of(self._fitted.edition, self._in_use)
            return annotate(records, batches, self._fitted.model, judge, gate_hook)

    def learned_tables(self) -> dict[str, pd.DataFrame]:
        if self._fitted is None:
            return {}
        from aspectlens.lenses.keywords.tables import as_frame

        return {name: as_frame(name, rows) for name, rows in self._fitted.tables.items()}

    def to_bytes(self) -> bytes:
        from safetensors.numpy import save

        arrays, learned = {}, {}
        if self._fitted:
            arrays = {**self._fitted.model.to_arrays(), "edition": np.array([self._fitted.edition])}
            learned = {"tables": self._fitted.tables}
        stored = {
            "definition": asdict(self._definition),
            "notes": self._notes,
            "preset": self._is_preset,
            "language": self._language_notice or "",
            "learned": learned,
        }
        return save(arrays, metadata("keywords", **stored))


def _restore(
    definition: Definition, arrays: Mapping[str, Any], tables: dict[str, list["Row"]]
) -> _Fitted:
    from aspectlens.lenses.keywords.editions import parts_of
    from aspectlens.lenses.keywords.legacy import with_missing_arrays
    from aspectlens.lenses.keywords.tables import COLUMNS

    arrays = with_missing_arrays(arrays)
    edition = int(arrays["edition"][0])
    encoder, model_class = parts_of(edition, definition.model)
    known = {name: rows for name, rows in tables.items() if name in COLUMNS}
    return _Fitted(edition, encoder, model_class.from_arrays(arrays), known)


def draw_sample(
    titles: Sequence[str], texts: Sequence[str], seed: int
) -> tuple[list[str], list[str]]:
    """Draw distinct records up to a fixed size. Long ones are cut, to leave room for others."""
    longest = max(_RECORD_CHARACTERS, _SAMPLE_BYTES // max(3 * len(texts), 1))
    chosen: dict[tuple[str, str], int] = {}
    size = 0
    for row in np.random.default_rng(seed).permutation(len(texts)).tolist():
        record = titles[row][:longest], texts[row][:longest]
        if record not in chosen:
            chosen[record] = row
            size += len("".join(record).encode(errors="replace"))
        if size >= _SAMPLE_BYTES:
            break
    records = sorted(chosen, key=chosen.__getitem__)
    return [title for title, _ in records], [text for _, text in records]


def _keyword_notes(
    definition: Definition, titles: Sequence[str], texts: Sequence[str]
) -> list[str]:
    keywords = chain(*definition.aspects.values(), *definition.sentiments.values())
    absent = absent_keywords(keywords, titles, texts)
    if not absent:
        return []
    listed = ", ".join(map(repr, absent))
    subject = f"The keyword {listed} is" if len(absent) == 1 else f"The keywords {listed} are"
    return [f"{subject} in no text. A keyword still counts by its meaning, but check the spelling."]
