"""What a director asks of reviews, gathered once for the page, the brief and the command."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from aspectlens._util.errors import InputError
from aspectlens._util.files import write_atomically
from aspectlens._util.progress import Progress
from aspectlens.display.html import notebook_frame
from aspectlens.display.prose import counted
from aspectlens.features import themes
from aspectlens.features.audit import audit_of
from aspectlens.features.audit.wording import caveats, is_checked
from aspectlens.features.drivers import rating_unit
from aspectlens.features.filters import facet
from aspectlens.features.overview.changes import Changes, span_of, standing_out
from aspectlens.features.overview.counts import Tally, sides_of
from aspectlens.features.overview.markup import overview_html, stylesheet
from aspectlens.features.overview.parts import Name, Number, Parts, Sentence
from aspectlens.features.overview.plain import overview_text
from aspectlens.features.overview.points import Points
from aspectlens.features.overview.results import FEWEST_TO_KEEP, Results, results_of
from aspectlens.features.reviewer_bias import ratings_of
from aspectlens.features.trends import time_column
from aspectlens.lenses.protocol import LensInfo
from aspectlens.store import StudyStore
from aspectlens.store.records import Ids

_FEW_TEXTS = 50


class Overview(Parts):
    """The top complaints and praise, their cost, what changed and who stands out.

    Print it, or show it in a notebook. `numbers` lists every number in it, each with what is
    `shown`, its `value`, what it `counts` and the `ids` of those texts.
    """

    def __repr__(self) -> str:
        return overview_text(self)

    def _repr_html_(self) -> str:
        return notebook_frame([f"<style>{stylesheet()}</style>", overview_html(self)])

    def to_pdf(self) -> bytes:
        """The brief: all of it on one A4 page."""
        # Matplotlib is slow to import, so it waits until the brief is asked for.
        from aspectlens.display.canvas import render
        from aspectlens.features.overview.brief import brief_figure

        return render(brief_figure(self), "pdf")

    def save(self, path: str | Path) -> None:
        """Write the brief as a PDF file."""
        if (path := Path(path).expanduser()).suffix.lower() != ".pdf":
            raise InputError(f"The brief is a PDF, so name a file such as {path.stem}.pdf.")
        write_atomically(path, self.to_pdf())


def has_praise_and_blame(lens: LensInfo) -> bool:
    return lens.has_opinions and len(sides_of(lens)) == 2


def check_lens(lens: LensInfo) -> None:
    if not has_praise_and_blame(lens):
        raise InputError(
            f"The {lens.name} lens finds no complaints and praise to give an overview of. Analyse "
            'the texts with a keyword lens that has the sentiments "positive" and "negative".'
        )


def keep_themes_and_results(store: StudyStore, progress: Progress) -> None:
    """Find the themes. A large study's overview is then made ready too, while the user waits."""
    were_known = themes.has_themes(store.view)
    themes.keep_themes(store, progress)
    view = store.view
    if not were_known and view.shown.sum() >= FEWEST_TO_KEEP and has_praise_and_blame(view.lens):
        results_of(store, Tally(view, view.shown, has_themes=True))


def with_themes(store: StudyStore, ids: Ids, selection: str, progress: Progress) -> Overview:
    check_lens(store.view.lens)
    themes.keep_themes(store, progress)
    return overview(store, ids, selection, has_themes=True)


def overview(store: StudyStore, ids: Ids, selection: str, has_themes: bool) -> Overview:
    """It leaves the themes out unless it is told that they are found, and so never waits."""
    view, name = store.view, store.name or "Overview"
    if not (chosen := view.choose(ids) & view.shown).any():
        raise InputError("There is no text to give an overview of. Choose more texts.")
    source = [chosen.tobytes(), name, selection, has_themes, view.state.log]

    def gather() -> Overview:
        tally = Tally(view, chosen, has_themes)
        return _gather(tally, results_of(store, tally), name, selection)

    return view.cache.get("overview", gather, source=source)


def _gather(tally: Tally, results: Results, name: str, selection: str) -> Overview:
    is_corrected, changes = tally.is_whole and _is_audited(tally), Changes(tally, results)
    points = Points(tally, results, changes.tags, is_corrected)
    return Overview(
        name=name,
        scope=tuple(_scope(tally, selection)),
        warnings=list(_warnings(tally)),
        headlines=[*points.headlines(), *changes.headlines()],
        audit=_audit(tally),
        is_corrected=is_corrected,
        themes=points.themes,
        aspects=points.aspects,
        chart=points.chart,
        changes=changes.section(),
        standouts=standing_out(tally, results),
        footnote=_footnote(tally, has_costs=bool(points.chart.points)),
    )


def _scope(tally: Tally, selection: str) -> Iterator[str | Number]:
    view, every = tally.view, int(tally.view.shown.sum())
    whole = tally.number(counted(every, "text"), every, "the whole study", view.shown)
    if tally.is_whole:
        yield from ("All " * (every > 1), whole)
    else:
        yield tally.number(
            f"{tally.total:,}", tally.total, selection or "the selection", tally.chosen
        )
        yield from (" of ", whole)
    if (column := time_column(view)) and (dates := facet(view, column)[tally.chosen]).count():
        yield f", {span_of(dates, within=dates)}"
    if rated := int(tally.rated.sum()):
        mean = ratings_of(view)[tally.rated].mean()
        average = tally.number(f"{mean:.1f}", mean, "texts with a rating", tally.rated)
        some = tally.number(f"{rated:,}", rated, "texts with a rating", tally.rated)
        yield from (", ", some, " of them rated ") if rated < tally.total else (", rated ",)
        yield from (average, f" {rating_unit(view)} on average")
    yield "."
    if not tally.is_whole:
        yield from (" Filter: ", Name(selection or "a selection of texts"), ".")


def _warnings(tally: Tally) -> Iterator[str]:
    if pending := tally.view.state.pending:
        yield f"Not analysed yet: {counted(pending, 'more record')}. Everything may still change."
    if tally.total < _FEW_TEXTS:
        yield "With so few texts, a share or a rank can turn on one of them. Read them instead."


def _is_audited(tally: Tally) -> bool:
    return bool(audit_of(tally.view).answered.any()) and is_checked(tally.view)


def _audit(tally: Tally) -> Sentence:
    view = tally.view
    audit, weaknesses = audit_of(view), "".join(f" {one}" for one in caveats(view))
    if not _is_audited(tally):
        doubt = " A model made these counts. Until a sample is checked, they may be far off."
        return Name("Not audited."), doubt + weaknesses
    checked = np.zeros(len(view), dtype=bool)
    checked[view.shown] = audit.answered
    size = tally.number(counted(int(checked.sum()), "text"), checked.sum(), "the audit", checked)
    if not tally.is_whole:
        doubt = " holds for the whole study only, so these are the model's own counts."
        return Name("Not corrected for this filter."), " The audit of ", size, doubt
    rest = " corrects the aspects' shares (with 95% intervals). All else is the model's own count."
    return Name("Audited."), " A check of ", size, rest + weaknesses


def _footnote(tally: Tally, has_costs: bool) -> str:
    counting = "A text counts once for each complaint or praise in it, and can hold several."
    if not has_costs:
        return counting
    unit = rating_unit(tally.view).capitalize()
    return (
        f"{counting} {unit} are the difference in rating from otherwise similar texts, ± its 95% "
        "interval. That is an association, and mending a complaint need not win it back."
    )
