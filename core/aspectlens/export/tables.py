"""The bundle's tables. To add one, write a function and list it in TABLES.

A function returns None where its table does not apply to the study. A table that covers the whole
study whatever the filter goes into UNFILTERED too.
"""

from collections.abc import Callable

import pandas as pd

from aspectlens.corpus import ORIGINAL_FIELDS
from aspectlens.export import associations
from aspectlens.export.scope import ExportScope
from aspectlens.features.audit import share_table
from aspectlens.features.audit.wording import is_checked
from aspectlens.features.findings import with_sentences
from aspectlens.features.screening import decisions_with_records, with_marks
from aspectlens.features.screening.flow import flow, flow_table
from aspectlens.features.summaries.sections import as_table
from aspectlens.features.topics import weight_table
from aspectlens.study import view_of

_TOPIC_TERMS = 20
_TOP_WORDS = 100
_JOINT_TERMS = 20


def records(scope: ExportScope) -> pd.DataFrame:
    table = scope.records.drop(columns=["duplicate_of", ORIGINAL_FIELDS], errors="ignore")
    joined = pd.concat(
        pd.DataFrame(list(phrases.values())).map("; ".join)
        for _, phrases in scope.in_blocks("Gathering the phrases")
    )
    for position, aspect in enumerate(scope.study.aspects, start=list(table).index("text") + 1):
        name = f"{aspect}_phrases"
        while name in table:
            name += "_"
        table.insert(position, name, joined[aspect].array)
    return with_marks(view_of(scope.study), table)


def connective_counts(scope: ExportScope) -> pd.DataFrame | None:
    return scope.study.connective_counts(ids=scope.ids) if scope.study.has_connectives else None


def map_points(scope: ExportScope) -> pd.DataFrame:
    points = pd.concat([data.points.assign(aspect=data.aspect) for data in scope.maps])
    return points.loc[points["selected"], ["aspect", "id", "x", "y", "region"]]


def findings(scope: ExportScope) -> pd.DataFrame | None:
    if not scope.included:
        return None
    return with_sentences(view_of(scope.study), scope.included, scope.progress)


def opinions(scope: ExportScope) -> pd.DataFrame | None:
    return scope.study.opinions(ids=scope.ids) if scope.study.lens.has_opinions else None


def themes(scope: ExportScope) -> pd.DataFrame | None:
    counts = scope.study.theme_counts(ids=scope.ids, progress=scope.progress)
    return None if counts.empty else counts


def theme_clauses(scope: ExportScope) -> pd.DataFrame | None:
    """So that a reader can check each theme's count against its clauses."""
    clauses = scope.study.themes(ids=scope.ids, progress=scope.progress)
    return None if clauses.empty else clauses


def theme_edits(scope: ExportScope) -> pd.DataFrame | None:
    return pd.DataFrame({"edit": edits}) if (edits := scope.study.theme_edits) else None


def joint_terms(scope: ExportScope) -> pd.DataFrame | None:
    lens = scope.study.lens
    if not lens.has_opinions or not lens.sentiments:
        return None
    if scope.is_selection:
        scope.notes.append("The joint terms describe the whole corpus, not the selection.")
    return scope.study.joint_terms(_JOINT_TERMS)


def matrix(scope: ExportScope) -> pd.DataFrame | None:
    """The cells of every matrix in the bundle's figures."""
    return _stacked([(one.columns.name, one.table()) for one in scope.matrices], "by")


def trends(scope: ExportScope) -> pd.DataFrame | None:
    ordered = [one for one in scope.matrices if one.columns.places is not None]
    return _stacked([(one.columns.name, one.trends()) for one in ordered], "by")


def estimates(scope: ExportScope) -> pd.DataFrame | None:
    if not scope.has_estimates:
        return None
    if scope.is_selection:
        scope.notes.append("The corrected shares describe the whole study, not the selection.")
    return share_table(view_of(scope.study))


def accuracy(scope: ExportScope) -> pd.DataFrame | None:
    return scope.study.accuracy() if is_checked(view_of(scope.study)) else None


def audit_answers(scope: ExportScope) -> pd.DataFrame | None:
    """So that a reader can check the audit itself. A text without any aspect has one empty row."""
    rows = [
        (id, aspect, "; ".join(sentiments))
        for id, answer in scope.study.audit_answers().items()
        for aspect, sentiments in (answer or {"": []}).items()
    ]
    return pd.DataFrame(rows, columns=["id", "aspect", "sentiment"]) if rows else None


def topic_spread(scope: ExportScope) -> pd.DataFrame | None:
    return _stacked([(one.columns.name, one.table()) for one in scope.topic_matrices], "by")


def phrase_groups(scope: ExportScope) -> pd.DataFrame | None:
    study = scope.study
    if study.lens.has_opinions:
        return None
    return _stacked([(a, study.phrase_groups(a, ids=scope.ids)) for a in study.aspects], "aspect")


def characteristic_sources(scope: ExportScope) -> pd.DataFrame | None:
    """So that a reader can check each cell of Table 1 against its sentence."""
    return scope.table_one and scope.study.characteristic_sources(ids=scope.table_one.table["id"])


def group_edits(scope: ExportScope) -> pd.DataFrame | None:
    return pd.DataFrame({"edit": edits}) if (edits := scope.study.group_edits) else None


def stories(scope: ExportScope) -> pd.DataFrame | None:
    """Only stories that were already found, since finding them runs a model over every text."""
    found = scope.study.latest_stories
    return None if found is None else found[found["id"].isin(scope.ids)]


def reviewers(scope: ExportScope) -> pd.DataFrame | None:
    return scope.study.reviewers(ids=scope.ids) if scope.study.knows_leniency else None


def item_ratings(scope: ExportScope) -> pd.DataFrame | None:
    if not scope.study.knows_leniency:
        return None
    items = scope.study.item_ratings(ids=scope.ids)
    return None if items.empty else items


def generated_sentences(scope: ExportScope) -> pd.DataFrame | None:
    model, topics = scope.study.language_model, scope.study.topics
    if model is None or topics is None or not scope.study.language_model_is_current:
        return None
    examples = model.examples
    examples.insert(1, "name", [topics.names[topic] for topic in examples["topic"]])
    return None if examples.empty else examples


def language_model_epochs(scope: ExportScope) -> pd.DataFrame | None:
    return None if (model := scope.study.language_model) is None else model.history


def topic_table(scope: ExportScope) -> pd.DataFrame | None:
    study = scope.study
    if study.topics is None:
        return None
    typical = study.typical_texts(ids=scope.ids).groupby("topic")["id"].agg("; ".join)
    table = study.topic_table(ids=scope.ids)
    return table.assign(typical_ids=table["topic"].map(typical).astype("str").fillna(""))


def topic_terms(scope: ExportScope) -> pd.DataFrame | None:
    return None if (topics := scope.study.topics) is None else topics.terms(_TOPIC_TERMS)


def topic_weights(scope: ExportScope) -> pd.DataFrame | None:
    return None if (topics := scope.study.topics) is None else weight_table(topics, scope.records)


def corrected_texts(scope: ExportScope) -> pd.DataFrame | None:
    ids = scope.study.filter(ids=set(scope.study.corrected_ids) & set(scope.ids))
    return pd.DataFrame({"id": ids}) if ids else None


def duplicates(scope: ExportScope) -> pd.DataFrame:
    table = scope.study.table.drop(columns=ORIGINAL_FIELDS, errors="ignore")
    originals = table["duplicate_of"]
    return table[originals.isin(scope.ids) if scope.is_selection else originals != ""]


def recall_curve(scope: ExportScope) -> pd.DataFrame | None:
    return curve if len(curve := scope.study.recall_curve()) else None


def decisions(scope: ExportScope) -> pd.DataFrame | None:
    table = decisions_with_records(view_of(scope.study))
    return table if len(table) else None


def import_counts(scope: ExportScope) -> pd.DataFrame:
    """The counts of the PRISMA flow diagram, and what else a reader needs to check them."""
    report = scope.study.report
    more = [
        ("Remaining with a title only", "", report.title_only, ""),
        ("Records in this export", "", len(scope.ids), ""),
        *((f"Skipped, in no count above: {s.reason}", s.file, s.count, "") for s in report.skipped),
    ]
    table = flow_table(flow(view_of(scope.study)))
    return pd.concat([table, pd.DataFrame(more, columns=table.columns)], ignore_index=True)


def _stacked(tables: list[tuple[str, pd.DataFrame]], column: str) -> pd.DataFrame | None:
    """One table, with the name of each part in a new first column."""
    parts = [table.assign(**{column: name})[[column, *table.columns]] for name, table in tables]
    return pd.concat(parts, ignore_index=True) if parts else None


TABLES: dict[str, Callable[[ExportScope], pd.DataFrame | None]] = {
    "records": records,
    "spans": lambda scope: scope.study.spans(ids=scope.ids),
    "top-words": lambda scope: scope.study.top_words(_TOP_WORDS, ids=scope.ids),
    "connective-counts": connective_counts,
    "map-points": map_points,
    "opinions": opinions,
    "themes": themes,
    "theme-clauses": theme_clauses,
    "theme-edits": theme_edits,
    "joint-terms": joint_terms,
    "topic-plot": lambda scope: scope.study.topic_plot() if scope.study.lens.sentiments else None,
    "matrix": matrix,
    "trends": trends,
    "theme-trends": associations.theme_trends,
    "drivers": lambda scope: associations.drivers_table(scope, "drivers"),
    "theme-drivers": lambda scope: associations.drivers_table(scope, "theme-drivers"),
    "standouts": associations.standouts,
    "estimates": estimates,
    "accuracy": accuracy,
    "audit-answers": audit_answers,
    "characteristics": lambda scope: scope.table_one and scope.table_one.table,
    "characteristic-sources": characteristic_sources,
    "findings": findings,
    "evidence-map": lambda scope: scope.evidence.table() if scope.evidence else None,
    "evidence-members": lambda scope: scope.evidence.members() if scope.evidence else None,
    "evidence-left-out": lambda scope: scope.evidence.left_out() if scope.evidence else None,
    "phrase-groups": phrase_groups,
    "group-edits": group_edits,
    "summaries": lambda scope: as_table(scope.summaries) if scope.summaries else None,
    "reviewers": reviewers,
    "item-ratings": item_ratings,
    "stories": stories,
    "generated-sentences": generated_sentences,
    "language-model-epochs": language_model_epochs,
    "topics": topic_table,
    "topic-terms": topic_terms,
    "topic-weights": topic_weights,
    "topic-spread": topic_spread,
    "corrected-texts": corrected_texts,
    "duplicates": duplicates,
    "decisions": decisions,
    "recall-curve": recall_curve,
    "import-counts": import_counts,
}
UNFILTERED = {
    "theme-edits",
    "joint-terms",
    "topic-plot",
    "estimates",
    "accuracy",
    "audit-answers",
    "group-edits",
    "generated-sentences",
    "language-model-epochs",
    "topic-terms",
    "decisions",
    "recall-curve",
    "import-counts",
}
