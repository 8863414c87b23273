"""Find topics without labels, keep them with a study, and list them in tables."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load, save

from aspectlens._util.arrays import Floats, Mask, named_at
from aspectlens._util.errors import InputError, check_count
from aspectlens._util.progress import Progress
from aspectlens.corpus.columns import NO_VALUE
from aspectlens.features.topics.fitting import fit_on_rows, fullest_copies
from aspectlens.features.topics.model import TermUsage, Topics, top_terms, whole_texts
from aspectlens.models.pretrained import MINILM, Pretrained
from aspectlens.store import StudyStore
from aspectlens.store.records import Ids
from aspectlens.store.state import Artifact
from aspectlens.store.view import CorrectedView
from aspectlens.text.sentences import split_sentences

TOPIC = "topic"  # the name of the metadata column
_ARTIFACT = "topics"
_TERMS_LISTED = 10
_NOTABLE_SHARE = 0.15


def fit_for_study(
    store: StudyStore, k: int, aspect: str | None, seed: int | None, ids: Ids, progress: Progress
) -> Topics:
    view = store.view
    lens, inputs = view.lens, _model_inputs(view, aspect, range(len(view)))
    rows = [row for row in fullest_copies(view.table, inputs, view.choose(ids)) if inputs[row]]
    if not rows:
        cause = "No text is chosen" if aspect is None else f"No chosen text mentions {aspect}"
        raise InputError(f"{cause}, so there is nothing to find topics in. Choose more texts.")
    model = MINILM if lens.english_only else Pretrained(lens.model, lens.revision or None)
    found = fit_on_rows(inputs, rows, k, view.seed if seed is None else seed, model, progress)
    store.put_artifact(_ARTIFACT, as_artifact(replace(found, aspect=aspect)))
    return require_topics(store.view)


def current_topics(view: CorrectedView) -> Topics | None:
    """Return the stored topics, with weights for any records that were added after the fit."""
    if (stored := view.state.artifacts.get(_ARTIFACT)) is None:
        return None
    return view.cache.get(_ARTIFACT, lambda: _extend(view, from_artifact(stored)), source=stored)


def require_topics(view: CorrectedView) -> Topics:
    if (topics := current_topics(view)) is None:
        raise InputError("The study has no topics yet. Find them with fit_topics.")
    return topics


def topic_column(view: CorrectedView) -> pd.Series | None:
    """Return the name of each record's dominant topic."""
    if (topics := current_topics(view)) is None:
        return None
    return pd.Series(named_at([*topics.names, NO_VALUE], topics._dominant), index=view.table.index)


def topic_table(view: CorrectedView, ids: Ids) -> pd.DataFrame:
    return overview(require_topics(view), view.choose(ids))


def typical_texts(view: CorrectedView, n: int, ids: Ids) -> pd.DataFrame:
    check_count(n, "n")
    topics = require_topics(view)
    rows = np.flatnonzero(view.choose(ids) & (topics._dominant >= 0))
    dominant = topics._dominant[rows]
    found = pd.DataFrame({"topic": dominant, "row": rows, "weight": topics.weights[rows, dominant]})
    # Equal weights come from texts with the same words. One is enough, whatever the rows' order.
    found = found.join(view.table[["title", "text"]].iloc[rows].reset_index(drop=True))
    found = found.sort_values(["topic", "weight", "text", "title"], ascending=[True, *[False] * 3])
    found = found.drop_duplicates(["topic", "weight"])
    found = found.groupby("topic").head(n).reset_index(drop=True)
    return found.assign(
        id=pd.array(view.ids[found["row"]], dtype="str"),
        text=pd.array(_model_inputs(view, topics.aspect, found["row"].tolist()), dtype="str"),
    )[["topic", "id", "weight", "text"]]


def text_topics(view: CorrectedView, id: str) -> pd.DataFrame:
    topics, rows = require_topics(view), [view.row(id)]
    found = _explain(topics, _model_inputs(view, topics.aspect, rows), topics.weights[rows])
    return found.drop(columns="passage")


def sentence_topics(view: CorrectedView, id: str) -> pd.DataFrame:
    topics, record = require_topics(view), view.record(id)
    sentences = pd.DataFrame(
        [
            (field, start, end, record[field][start:end])
            for field in ("title", "text")
            for start, end in split_sentences(record[field])
        ],
        columns=["field", "start", "end", "text"],
    )
    inputs = sentences["text"].tolist()
    if topics.aspect is not None:
        passages = _aspect_passages(view, topics.aspect, [id])
        fields, starts = passages["field"], passages["start"]
        inputs = [
            "; ".join(passages["text"][(fields == field) & starts.between(start, end - 1)])
            for field, start, end, _ in sentences.to_numpy()
        ]
    found = _explain(topics, inputs, topics._infer(inputs))
    return sentences.iloc[found.pop("passage")].reset_index(drop=True).join(found)


def overview(topics: Topics, chosen: Mask) -> pd.DataFrame:
    """Return topic, name, texts, share and terms. A record counts only for its dominant topic."""
    dominant = topics._dominant[chosen]
    texts = np.bincount(dominant[dominant >= 0], minlength=len(topics))
    terms = [", ".join(top_terms(topics, topic, _TERMS_LISTED)) for topic in range(len(topics))]
    return pd.DataFrame(
        {
            "topic": np.arange(len(topics)),
            "name": topics.names,
            "texts": texts,
            "share": texts / max(len(dominant), 1),
            "terms": terms,
        }
    )


def weight_table(topics: Topics, records: pd.DataFrame) -> pd.DataFrame:
    """Return each record's id, its dominant topic with its name, and its weight in every topic."""
    dominant = topics._dominant[records.index]
    weights = topics.weights[records.index].astype(float).round(4)
    return pd.DataFrame(
        {
            "id": records["id"].array,
            "topic": pd.Series(dominant, dtype="Int64").where(dominant >= 0),
            "name": named_at([*topics.names, ""], dominant),
            **{f"topic_{topic}": column for topic, column in enumerate(weights.T)},
        }
    )


def as_artifact(topics: Topics) -> Artifact:
    tables = {"terms": topics._counts}
    arrays = {**topics._layers, "center": topics._center, "weights": topics.weights}
    if topics._usage is not None:
        arrays["term_scores"], tables["phrases"] = topics._usage
    return Artifact(
        tables,
        save(arrays),
        {
            "seed": topics.seed,
            "fitted_on": topics.fitted_on,
            "aspect": topics.aspect,
            "model": asdict(topics._model),
            "notes": list(topics.notes),
            "segmented": topics._segmented,
        },
    )


def from_artifact(stored: Artifact) -> Topics:
    try:
        arrays, settings = load(stored.weights or b""), stored.settings
        scores = arrays.pop("term_scores", None)
        return Topics(
            weights=arrays.pop("weights"),
            seed=settings["seed"],
            fitted_on=settings["fitted_on"],
            aspect=settings["aspect"],
            _model=Pretrained(**settings["model"]),
            _counts=stored.tables["terms"],
            _center=arrays.pop("center"),
            _layers=arrays,
            notes=tuple(settings.get("notes", ())),
            _segmented=settings.get("segmented", False),
            _usage=None if scores is None else TermUsage(scores, stored.tables["phrases"]),
        )
    except (KeyError, TypeError, SafetensorError) as error:
        raise InputError(
            f"The study's topics are damaged ({type(error).__name__}: {error}). "
            "Find them again with `aspectlens topics STUDY`."
        ) from error


def _explain(topics: Topics, passages: Sequence[str], weights: Floats) -> pd.DataFrame:
    """List each passage's dominant topic, and any other topic with a notable weight."""
    found = [
        (row, topic, topics.names[topic], shares[topic], ", ".join(topics._key_terms(text, topic)))
        for row, (text, shares) in enumerate(zip(passages, weights, strict=True))
        for rank, topic in enumerate(np.argsort(-shares, kind="stable"))
        if shares[topic] >= _NOTABLE_SHARE or (rank == 0 and shares.any())
    ]
    types = {"passage": "int", "topic": "int", "name": "str", "weight": "float", "terms": "str"}
    return pd.DataFrame(found, columns=list(types)).astype(types)


def _aspect_passages(view: CorrectedView, aspect: str, ids: list[str]) -> pd.DataFrame:
    """Return the passages of these records that mention the aspect."""
    view.aspect_index(aspect)  # raises for an unknown aspect
    found = view.passages(view.evidence_table, ids)
    return found[found["aspect"] == aspect]


def _model_inputs(view: CorrectedView, aspect: str | None, rows: Iterable[int]) -> list[str]:
    """Return each record's whole text, or only its passages on the aspect if one is given."""
    table = view.table.iloc[list(rows)]
    if aspect is None:
        return whole_texts(table)
    ids = table["id"].tolist()
    passages: dict[str, list[str]] = {text_id: [] for text_id in ids}
    for text_id, passage in _aspect_passages(view, aspect, ids)[["id", "text"]].to_numpy():
        passages[text_id].append(passage)
    return ["; ".join(passages[text_id]) for text_id in ids]


def _extend(view: CorrectedView, topics: Topics) -> Topics:
    known = len(topics.weights)
    weights = np.zeros((len(view), len(topics)), dtype=np.float32)
    weights[:known] = topics.weights[: len(weights)]
    if added := [*view.records.filled_since(known), *range(known, len(weights))]:
        # Every page asks for the topic column, so a missing encoder must not break them all.
        with suppress(InputError):
            weights[added] = topics._infer(_model_inputs(view, topics.aspect, added))
    return replace(topics, weights=weights)
