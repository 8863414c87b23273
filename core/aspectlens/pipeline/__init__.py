"""The steps of an analysis: fit the lens, then annotate the records shard by shard."""

import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import version
from itertools import islice

from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress, no_progress
from aspectlens._util.threads import prefetch
from aspectlens.corpus import Corpus, as_corpus, extend
from aspectlens.lenses.annotations import Annotations
from aspectlens.lenses.catalog import restore_model
from aspectlens.lenses.protocol import LensModel
from aspectlens.models.device import best_device
from aspectlens.pipeline.cluster import Cluster
from aspectlens.pipeline.rereading import outdated_rows, predict_rows, with_rows, without_points
from aspectlens.store.maps import extended_maps
from aspectlens.store.state import Addition, AnalysisSpec, StudyState, fingerprint, join_shards
from aspectlens.text.language import notable_share_not_english, texts_or_titles

SHARD_SIZE = 500
_READING = "Reading the texts"


def analyze_corpus(
    corpus: Corpus,
    lens: LensModel,
    *,
    seed: int = 0,
    progress: Progress = no_progress,
    cluster: Cluster | None = None,
) -> StudyState:
    """Fit the lens and annotate every record, in memory."""
    spec, fitted = prepare(corpus, lens, name="", seed=seed, progress=progress)
    return StudyState(spec, join_shards(spec, predict_shards(spec, 0, progress, fitted, cluster)))


def add_records(state: StudyState, corpus: Corpus, progress: Progress) -> StudyState:
    """The state with these records too. Only they are annotated, and map points stay in place."""
    return annotate_rest(with_records(state.spec, corpus), state, progress)


def annotate_rest(spec: AnalysisSpec, state: StudyState | None, progress: Progress) -> StudyState:
    """Annotate the spec's records, except for the first ones if `state` has their results."""
    if state is None:
        return StudyState(spec, join_shards(spec, predict_shards(spec, 0, progress)))
    if len(rows := outdated_rows(state.spec, spec, len(state.annotations))):
        annotations = with_rows(state.annotations, rows, predict_rows(spec, rows, progress))
        state = replace(state, annotations=annotations, maps=without_points(state.maps, rows))
    shards = [state.annotations, *predict_shards(spec, len(state.annotations), progress)]
    grown = replace(state, spec=spec, annotations=join_shards(spec, shards))
    return replace(grown, maps=extended_maps(grown))


def analyze_text(spec: AnalysisSpec, text: str) -> StudyState:
    """The state of a study of one text, through another study's fitted lens."""
    spec = replace(spec, corpus=as_corpus([text]))
    texts = spec.corpus.table["text"].tolist()
    return StudyState(spec, restore_model(spec.lens_file).predict([""], texts))


def prepare(
    corpus: Corpus, lens: LensModel, *, name: str, seed: int, progress: Progress
) -> tuple[AnalysisSpec, LensModel]:
    """The spec of a new study, and the lens fitted to its records."""
    if not isinstance(seed, int) or not 0 <= seed < 2**32:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed!r}. Try 0.")
    if not corpus.report.analyzable:
        raise InputError(
            "No record has a title or a text to analyse. Check the file, or name its text column."
        )
    progress("Loading the model", 0, 1)
    fitted = lens.fit(*originals(corpus), seed=seed, progress=progress)
    spec = AnalysisSpec(
        name=name,
        corpus=corpus,
        additions=[Addition(0, fingerprint(corpus.table))],
        lens=fitted.info,
        lens_file=fitted.to_bytes(),
        learned=fitted.learned_tables(),
        seed=seed,
        settings={"aspectlens": version("aspectlens"), "device": best_device()},
    )
    if note := language_note(spec):
        warnings.warn(note, stacklevel=4)
    return spec, fitted


def originals(corpus: Corpus) -> tuple[list[str], list[str]]:
    """The titles and texts that a lens is fitted to, which are all but the duplicates'."""
    unique = corpus.table[corpus.table["duplicate_of"] == ""]
    return unique["title"].tolist(), unique["text"].tolist()


def with_records(spec: AnalysisSpec, corpus: Corpus) -> AnalysisSpec:
    """The spec with more records at its end. Adding the same ones again changes nothing."""
    addition = Addition(len(spec.corpus), fingerprint(corpus.table))
    if any(known.fingerprint == addition.fingerprint for known in spec.additions):
        return spec
    extended = extend(spec.corpus, corpus)
    return replace(spec, corpus=extended, additions=[*spec.additions, addition])


def predict_shards(
    spec: AnalysisSpec,
    done: int,
    progress: Progress,
    lens: LensModel | None = None,
    cluster: Cluster | None = None,
) -> Iterator[Annotations]:
    """Annotate the records from `done` on. Repeated texts stay blank until `join_shards`."""
    total = len(spec.corpus)
    firsts = range(done, total, SHARD_SIZE)
    shards = (_titles_and_texts(spec, first) for first in firsts)
    if cluster is None:
        results = _predict_here(spec, lens, shards)
    else:
        results = cluster.read(spec.lens_file, shards)
    for first in firsts:
        progress(_READING, first, total)
        yield next(results)
    progress(_READING, total, total)


def _predict_here(
    spec: AnalysisSpec, lens: LensModel | None, shards: Iterator[tuple[list[str], list[str]]]
) -> Iterator[Annotations]:
    lens = lens or restore_model(spec.lens_file)
    # The first shard goes alone, so that it can be shown soonest.
    yield from (lens.predict(*shard) for shard in islice(shards, 1))
    if (count := lens.parallel_shards) == 1:
        yield from (lens.predict(*shard) for shard in shards)
        return
    with ThreadPoolExecutor(count) as pool:
        for future in prefetch(
            (pool.submit(lens.predict, *shard) for shard in shards), lambda: count - 1
        ):
            yield future.result()


def _titles_and_texts(spec: AnalysisSpec, first: int) -> tuple[list[str], list[str]]:
    shard = spec.corpus.table.iloc[first : first + SHARD_SIZE]
    original = spec.records.first_copies[shard.index] == shard.index
    return shard["title"].where(original, "").tolist(), shard["text"].where(original, "").tolist()


def notes_on(spec: AnalysisSpec) -> list[str]:
    """All the warnings about a study: from its import, from its lens and on its language."""
    return [*spec.corpus.report.notes, *spec.lens.notes, *filter(None, [language_note(spec)])]


def language_note(spec: AnalysisSpec) -> str | None:
    """A warning if the lens reads English and many of the texts do not look English."""
    if not spec.lens.english_only:
        return None
    share = notable_share_not_english(texts_or_titles(*originals(spec.corpus)))
    if not share:
        return None
    return (
        f"About {share:.0%} of the texts do not look English, and the {spec.lens.name} lens reads "
        "English. Translate them, or analyse them afresh with a keyword lens that names no model."
    )
