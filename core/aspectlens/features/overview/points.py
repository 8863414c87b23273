"""The top complaints and praise, as themes and as aspects, with their cost."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from aspectlens.display.prose import counted
from aspectlens.features.audit import audit_of, share_table
from aspectlens.features.audit.wording import NOT_CHECKED, percent
from aspectlens.features.drivers import rating_unit
from aspectlens.features.overview.counts import Row, Tally, about, quote_of, subject_of
from aspectlens.features.overview.parts import Cost, Headline, Listing, Point, Subject
from aspectlens.features.overview.results import Results
from aspectlens.features.shares import categories

# So many fit on one page.
_MOST_THEMES, _MOST_ASPECTS, _MOST_DOTS = 5, 8, 8
_FEWEST_DOTS, _FEWEST_QUOTES, _FEWEST_IN_A_THEME = 3, 3, 2
_CHART = "How often, and how costly"


class Points:
    """`tags` are the words that mark the themes that have changed."""

    def __init__(
        self, tally: Tally, results: Results, tags: Mapping[Subject, str], is_corrected: bool
    ) -> None:
        self._tally, self._tags, self._is_corrected = tally, tags, is_corrected
        self._unit = rating_unit(tally.view)
        estimated = (row for row in results.rows("drivers") if not math.isnan(row["stars"]))
        self._drivers = {subject_of(row): row for row in estimated}
        self._cost_column = (self._unit.capitalize(),) if self._drivers else ()
        self._made: dict[Subject, Point] = {}

    @cached_property
    def themes(self) -> tuple[Listing, Listing]:
        blame, praise = self._tally.sides
        return self._themes("Top complaints", blame), self._themes("Top praise", praise)

    @cached_property
    def aspects(self) -> tuple[Listing, Listing]:
        (blame, praise), (blamed, praised) = self._tally.sides, self.themes
        return (
            self._aspects("Complaints by aspect", blame, blamed),
            self._aspects("Praise by aspect", praise, praised),
        )

    @cached_property
    def chart(self) -> Listing:
        """The listed complaints, the costliest other one, and those that cost most in all."""
        tally = self._tally
        if not tally.rated.any():
            return Listing(_CHART, [], note="These texts have no ratings, so no cost can be given.")
        dots = [point for point in self.themes[0].points if point.cost]
        others = {
            subject: (row["high"], row["texts"])
            for subject, row in self._drivers.items()
            if subject.theme and subject.is_complaint and tally.is_worth_telling(subject)
            if row["high"] < 0 and subject not in {point.subject for point in dots}
        }
        # The near end of an interval is used, so that a rare theme cannot come first by chance.
        surest = sorted(others, key=others.__getitem__)[:1]
        heaviest = sorted(others, key=lambda subject: math.prod(others[subject]))
        dots += map(self._point, list(dict.fromkeys(surest + heaviest))[: _MOST_DOTS - len(dots)])
        if len(dots) < _FEWEST_DOTS:
            dots = [point for point in self.aspects[0].points if point.cost]
        if not dots:
            note = "Too few rated texts differ in their complaints and ratings to give a cost."
            return Listing(_CHART, [], note=note)
        axes = "Share of texts with the complaint", f"Difference in {self._unit}"
        return Listing(
            _CHART, dots, axes, "Top right is common and costly. Lines are 95% intervals."
        )

    def headlines(self) -> list[Headline]:
        blamed, praised = (own.points[:1] for own in self.aspects)
        found = [_commonest("Most complained about", point) for point in blamed]
        costs = [(one, one.cost) for one in self.chart.points if one.cost and one.cost.high < 0]
        if costs:
            point, cost = min(costs, key=lambda pair: pair[1].high)
            detail = cost.stars, f" {cost.margin} {self._unit}, in ", point.share, " of texts"
            subject = point.subject
            found.append(Headline("Costliest complaint", subject.name, detail, subject.sentiment))
        return found + [_commonest("Most praised", point) for point in praised]

    def _themes(self, title: str, sentiment: str) -> Listing:
        tally = self._tally
        if not tally.has_themes:
            return Listing("", [], note="Themes will be added as soon as they are found.")
        table = tally.themes
        own = table[(table["sentiment"] == sentiment) & (table["texts"] >= _FEWEST_IN_A_THEME)]
        rows = own.sort_values("general", kind="stable")[:_MOST_THEMES].to_dict("records")
        points = [
            replace(self._point(subject_of(row)), quote=quote_of(row, row["quote"])) for row in rows
        ]
        if not points:
            return Listing("", [], note="No point is made by enough of these texts to be a theme.")
        return Listing(title, points, ("Texts", "Share", *self._cost_column))

    def _aspects(self, title: str, sentiment: str, themes: Listing) -> Listing:
        every = [self._point(Subject(name, sentiment)) for name in self._tally.view.lens.aspects]
        points = sorted(
            (point for point in every if point.share.value or point.texts.value),
            key=lambda point: -point.share.value,
        )
        if len(themes.points) < _FEWEST_QUOTES:  # The aspects then have room for quotes.
            quoted = points[:_MOST_THEMES]
            points[:_MOST_THEMES] = [replace(p, quote=self._tally.quote(p.subject)) for p in quoted]
        note = "" if points else "None was found."
        if (more := len(points) - _MOST_ASPECTS) > 0:
            note = f"Not shown: {counted(more, 'rarer aspect')}."
        columns = ("Found", "Corrected") if self._is_corrected else ("Texts", "Share")
        return Listing(title, points[:_MOST_ASPECTS], (*columns, *self._cost_column), note)

    def _point(self, subject: Subject) -> Point:
        if subject not in self._made:
            share = self._tally.share(subject, self._tally.chosen)
            texts = replace(share, shown=f"{len(share.ids):,}", value=len(share.ids))
            point = Point(
                subject, texts, share, cost=self._cost(subject), tag=self._tags.get(subject, "")
            )
            corrects = self._is_corrected and not subject.theme
            self._made[subject] = self._corrected(point) if corrects else point
        return self._made[subject]

    def _corrected(self, point: Point) -> Point:
        """A corrected share is an estimate, so its texts are the audited ones that bear it out."""
        view, subject = self._tally.view, point.subject
        if not (row := self._estimates[subject])["checked"]:
            return replace(point, interval=NOT_CHECKED)
        at = view.aspect_index(subject.aspect), categories(view.lens).index(subject.sentiment)
        texts = np.zeros(len(view), dtype=bool)
        texts[view.shown] = audit_of(view).truth[:, *at] == 1
        counts = f"{about(subject)} by the audit's answers"
        share = self._tally.number(percent(row["share"]), row["share"], counts, texts, subject)
        ends = (percent(row[end]).removesuffix("%") for end in ("low", "high"))
        return replace(point, share=share, interval=f"({'–'.join(ends)})")

    def _cost(self, subject: Subject) -> Cost | None:
        if (row := self._drivers.get(subject)) is None:
            return None
        tally, is_clear = self._tally, row["low"] > 0 or row["high"] < 0
        shown = f"{row['stars']:+.2f}".replace("-", "−") if is_clear else "unclear"
        texts, counts = tally.members(subject) & tally.rated, f"{about(subject)}, with a rating"
        stars = tally.number(shown, row["stars"], counts, texts, subject)
        margin = f"±{(row['high'] - row['low']) / 2:.2f}" if is_clear else ""
        return Cost(stars, row["low"], row["high"], margin)

    @cached_property
    def _estimates(self) -> dict[Subject, Row]:
        return {subject_of(row): row for row in share_table(self._tally.view).to_dict("records")}


def _commonest(label: str, point: Point) -> Headline:
    detail = point.share, f" {point.interval}".rstrip(), " of texts"
    return Headline(label, point.subject.name, detail, point.subject.sentiment)
