"""The methods paragraph. Every count and setting is read from the study."""

from collections.abc import Iterator, Mapping
from datetime import date
from statistics import fmean
from typing import Any

from aspectlens.display.prose import counted, listed
from aspectlens.export import associations
from aspectlens.export.scope import ExportScope
from aspectlens.features.audit.wording import methods as audit_methods
from aspectlens.features.characteristics import table_one
from aspectlens.features.duplicates import describe_doubts, describe_method
from aspectlens.features.evidence_map.wording import methods as evidence_methods
from aspectlens.features.language_model.model import describe_model
from aspectlens.features.maps import FEWEST_FOR_UMAP, MOST_FOR_UMAP, Layout, layout_of
from aspectlens.features.maps.umap_process import UMAP_SETTINGS, neighbor_count
from aspectlens.features.reviewer_bias import about_reviewers
from aspectlens.features.screening.flow import describe_screening, flow
from aspectlens.features.summaries.sections import usual_length
from aspectlens.features.topics.model import encoder_name
from aspectlens.lenses.protocol import LensInfo
from aspectlens.study import Study, view_of

_FILES_NAMED = 6
_DESCRIBED_ELSEWHERE = ("thresholds", "training", "keywords", "sentiment_keywords")


def describe_methods(scope: ExportScope, *, umap_failed: bool = False) -> str:
    study = scope.study
    sentences = [
        *_searches(study),
        *_corpus(scope),
        *_lens(study),
        *_corrections(study),
        *filter(None, [study.criteria.methods]),
        *describe_screening(view_of(study)),
        *filter(None, [study.stopping().methods]),
        *_findings(scope),
        *_evidence(scope),
        *_matrix(study),
        *associations.methods(scope),
        *(audit_methods(view_of(study)) if scope.has_estimates else ()),
        *_themes(scope),
        *_summaries(study),
        *_language_model(study),
        *_topics(study),
    ]
    if umap_failed:
        sentences.append("UMAP could not be run, so the maps show two principal components.")
    elif study.has_maps:
        sentences += _maps(scope)
    sentences.append(f"The random seed was {study.seed}.")
    return " ".join(sentences)


def _searches(study: Study) -> Iterator[str]:
    # A file that was imported twice is still one search.
    for search in dict.fromkeys(one for file in study.report.files for one in file.searches):
        day = date.fromisoformat(search.date)
        yield f"We searched PubMed on {day.day} {day:%B %Y} with the query: {search.query}."
        if search.translation:
            yield f"PubMed ran it as: {search.translation}."
        fetched = (
            "all of which" if search.fetched == search.hits else f"{search.fetched:,} of which"
        )
        yield f"It found {counted(search.hits, 'record')}, {fetched} we retrieved."
        yield from search.warnings


def _corpus(scope: ExportScope) -> Iterator[str]:
    study, report = scope.study, scope.study.report
    sources = [f"{file.name}, n = {file.records:,}" for file in report.files]
    origin = f" from {len(sources):,} sources" if sources else ""
    if len(sources) == 1:
        origin = f" from {report.files[0].name}"
    elif 0 < len(sources) <= _FILES_NAMED:
        origin += f" ({'; '.join(sources)})"
    yield f"We imported {counted(report.records, 'record')}{origin}."

    removed, counts = [], flow(view_of(study))
    if counts.duplicates:
        rule = describe_method(view_of(study))
        removed.append(f"{counted(counts.duplicates, 'duplicate')} ({rule})")
    if counts.blank:
        removed.append(f"{counted(counts.blank, 'record')} without a title or text")
    if removed:
        yield f"We removed {listed(removed)}, which left {counts.remaining:,}."
    yield from describe_doubts(view_of(study))
    if report.identifier_only and counts.abstracts.judged:
        only = counted(report.identifier_only, "record")
        yield f"For {only} there was only a PMID or a DOI, and nothing to analyse."
    if report.title_only:
        yield f"For {counted(report.title_only, 'record')} there was only a title to analyse."
    if study.pending:
        yield f"The analysis was unfinished, with {counted(study.pending, 'record')} yet to read."


def _evidence(scope: ExportScope) -> Iterator[str]:
    if scope.included:
        study = scope.study
        yield from table_one.describe_method(view_of(study), scope.included)
        are_kept = bool((study.marks()["mark"] == "keep").any())
        yield from evidence_methods(study.evidence_protocol, are_kept)


def _lens(study: Study) -> Iterator[str]:
    lens, version = study.lens, study.settings.get("aspectlens", "")
    tool = f"AspectLens {version}".strip()
    texts = counted(len(study.filter()), "text")
    yield f'We analysed {texts} for {listed(lens.aspects)} with {tool} and its "{lens.name}" lens.'
    model = f"{lens.model} (revision {lens.revision or 'not recorded'})"
    yield from _keyword_lens(lens, model) if lens.has_opinions else _trained_lens(lens, model)
    others = {
        name: value for name, value in lens.settings.items() if name not in _DESCRIBED_ELSEWHERE
    }
    if others:
        yield f"Its other settings were {_settings(others)}."


def _trained_lens(lens: LensInfo, model: str) -> Iterator[str]:
    network = "a gated convolutional network, after Jain et al. (2018),"
    if lens.kind == "sentences":
        network = "a classifier of sentences, which section headings outrank,"
    yield (
        f"The lens (fingerprint {lens.fingerprint}) is {network} over the word-piece embeddings "
        f"of {model}."
    )
    if lens.kind == "sentences":
        yield "Its vectors blend that model's, for sentences and whole texts, with hashed TF-IDF."
    if data := lens.settings.get("training", {}).get("data"):
        yield f"It was trained on {listed(data)}."


def _keyword_lens(lens: LensInfo, model: str) -> Iterator[str]:
    learnt = "aspects and sentiments" if lens.sentiments else "aspects"
    yield (
        f"The lens learnt its {learnt} without labels, from the word states that {model} gave "
        "for keywords and for a sample of the texts."
    )
    keywords = [*lens.settings.get("keywords", {}).items()]
    keywords += lens.settings.get("sentiment_keywords", {}).items()
    groups = [f"{name} ({', '.join(words)})" for name, words in keywords]
    yield f"The keywords were for {listed(groups)}."
    judged = f", and as {listed([*lens.sentiments, 'neutral'], 'or')}" if lens.sentiments else ""
    yield f"Each clause was classified by aspect{judged}."


def _corrections(study: Study) -> Iterator[str]:
    if study.lens.lessons:
        revision = study.lens.lessons[-1]
        before, after = (fmean(revision[when].values()) for when in ("before", "after"))
        what, source, score = (
            ("the aspects of clauses", "answered text", "mention")
            if revision.get("source") == "answers"
            else ("gates", "corrected text", "word")
        )
        yield (
            f"In version {study.lens.version} of the lens, {what} were revised by a logistic "
            f"regression fitted to {counted(revision['texts'], source)}; in cross-"
            f"validation on them, mean {score} F1 went from {before:.2f} to {after:.2f}."
        )
    if corrected := len(study.corrected_ids):
        yield (
            f"For {counted(corrected, 'text')}, highlights that had been corrected, confirmed or "
            "imported took the place of the lens's."
        )


def _findings(scope: ExportScope) -> Iterator[str]:
    thresholds = scope.study.lens.settings.get("thresholds", {})
    levels = [f"{value:g} for {aspect}" for aspect, value in thresholds.items()]
    if len(set(thresholds.values())) == 1:
        levels = [f"{max(thresholds.values()):g}"]
    yield (
        "Each word received a gate between 0 and 1 per aspect, and runs of words whose gates "
        f"reached {listed(levels) or 'a threshold'} were extracted as phrases."
    )
    if scope.is_selection:
        chosen = f"a selection of {len(scope.ids):,} of these {scope.available:,} texts"
        rule = f" (filter: {scope.selection})" * bool(scope.selection)
        yield f"Results are reported for {chosen}{rule}."
    counts = [f"{texts:,} for {aspect}" for aspect, texts in scope.mentions.items()]
    unit = "clause" if scope.study.lens.has_opinions else "phrase"
    yield f"The number of texts with at least one {unit} was {listed(counts)}."
    smoothed = f"averaged over {scope.window} words and " if scope.window > 1 else ""
    yield f"For display, gates were {smoothed}min-max normalised within each text."
    yield "The text shown as an example was chosen for its strong highlights."
    yield "Top words were ranked by mean gate, shrunk towards zero for rare words."


def _matrix(study: Study) -> Iterator[str]:
    if study.lens.has_opinions:
        yield (
            "A text counted once under each sentiment that it held on an aspect. In the matrices, "
            "shares have 95% Wilson intervals. These and all tests treat the lens as perfect."
        )
    else:
        edits = len(study.group_edits)
        by_hand = f", with {counted(edits, 'manual edit')}" if edits else ""
        yield f"For the evidence gap map, phrases were grouped by their wording{by_hand}."


def _maps(scope: ExportScope) -> Iterator[str]:
    study = scope.study
    layouts = {space: layout_of(view_of(study), space) for space in study.lens.spaces}
    by_umap = {space: layout for space, layout in layouts.items() if layout.by_umap}
    by_pca = [space for space, layout in layouts.items() if layout.distinct and not layout.by_umap]
    if not by_umap and not by_pca:
        return
    whole = " in the whole corpus" if scope.is_selection else ""
    yield f"Each map shows the gate-weighted vectors of the texts{whole} that have its aspect."
    if by_umap:
        yield f"For {listed(by_umap)}, they were laid out with UMAP ({_umap_settings(by_umap)})."
    sampled = {s: one for s, one in by_umap.items() if one.distinct >= MOST_FOR_UMAP and one.placed}
    if sampled:
        size = max(one.distinct for one in sampled.values())
        yield f"For {listed(sampled)}, UMAP was fitted to a random sample of {size:,}."
    if by_pca:
        yield (
            f"For {listed(by_pca)}, they were laid out by principal component analysis (PCA), "
            f"as there were fewer than {FEWEST_FOR_UMAP} distinct vectors when first mapped."
        )
    if placed := [f"{one.placed:,} for {space}" for space, one in layouts.items() if one.placed]:
        which = "outside the sample or added later" if sampled else "added later"
        yield (
            f"Texts {which} ({listed(placed)}) were placed at a weighted mean of their "
            "nearest neighbours, and the earlier points were not moved."
        )
    yield "Regions are k-means clusters of the points, named by their most distinctive phrases."


def _umap_settings(layouts: Mapping[str, Layout]) -> str:
    used = {space: neighbor_count(layout.distinct) for space, layout in layouts.items()}
    neighbors = listed(f"{count} for {space}" for space, count in used.items())
    shared = max(used.values()) if len(set(used.values())) == 1 else neighbors
    return _settings({**UMAP_SETTINGS, "n_neighbors": shared})


def _settings(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name} ({_settings(value)})" if isinstance(value, Mapping) else f"{name} = {value}"
        for name, value in settings.items()
    )


def _themes(scope: ExportScope) -> Iterator[str]:
    if scope.study.theme_counts(ids=scope.ids, progress=scope.progress).empty:
        return
    yield (
        "Clauses with the same sentiment were grouped into themes over the whole study, by "
        "average-linkage clustering of their embeddings. Loose clauses were left ungrouped, and "
        "the themes' counts were not corrected by an audit."
    )
    if edits := scope.study.theme_edits:
        yield f"Themes were renamed, merged or hidden in {counted(len(edits), 'edit')}."


def _summaries(study: Study) -> Iterator[str]:
    balance = ", with each sentiment in proportion to its share" if study.lens.sentiments else ""
    yield (
        f"Summaries of up to {usual_length(study.lens)} words were extracted verbatim, by greedy "
        f"coverage of the texts' common words and word pairs{balance}."
    )
    if study.knows_leniency:
        yield "Reviewers' leniency was estimated with crossed random effects for reviewer and item."
    if study.has_reviewers:
        yield from about_reviewers(view_of(study))[:1]


def _language_model(study: Study) -> Iterator[str]:
    if (model := study.language_model) is not None:
        yield describe_model(model)


def _topics(study: Study) -> Iterator[str]:
    if (topics := study.topics) is None:
        return
    read = "texts" if topics.aspect is None else f"texts' passages on {topics.aspect}"
    yield (
        f"We found {len(topics)} topics in the {read} with a variational neural topic model, after "
        f"Miao et al. (2017), which was fitted to {counted(topics.fitted_on, 'text')} and guided "
        f"by clusters of their {encoder_name(topics)} vectors (seed {topics.seed}). "
        "Each text was counted under its heaviest topic."
    )
