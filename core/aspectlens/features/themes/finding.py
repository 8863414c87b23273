"""Find a study's themes, keeping those that it had and those that the user has changed."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import safetensors.numpy

from aspectlens._util.arrays import Floats, Indices
from aspectlens._util.progress import Progress, no_progress
from aspectlens._util.vectors import unit_rows
from aspectlens.features.themes.clauses import KEY, Clauses, is_among, lens_clauses
from aspectlens.features.themes.edits import Edit, Pin
from aspectlens.features.themes.encoder import COMPLAINT
from aspectlens.features.themes.grouping import (
    FEWEST_TEXTS,
    LOOSE,
    NEAR,
    NO_ASPECT,
    SAME,
    Centers,
    Space,
    centers_of,
    find_centers,
    nearest,
)
from aspectlens.features.themes.naming import name_themes
from aspectlens.features.themes.vetting import vetted
from aspectlens.features.themes.wordings import Reader, Wordings
from aspectlens.store.state import Artifact
from aspectlens.store.view import CorrectedView

_TYPES = {"key": "str", "name": "str", "aspect": "str", "sentiment": "str", "general": "bool"}
_LONGEST_CLAUSE = 150  # characters: a longer one seldom makes just one point
# The lens files one complaint under several aspects, or none. Praise keeps to its aspect.
_COMPLAINTS_APART, _OTHERS_APART = 0.08, 1.0
_COMPLAINTS_SAMPLED, _OTHERS_SAMPLED = 5_500, 3_000
# Most complaints that have no aspect and that the lens doubts are harmless remarks. A study with
# many clauses saves time and noise by leaving them out.
_MANY, _DOUBTED = 20_000, 0.8
_HOPELESS = 0.9  # A clause that is this likely to make no point starts no theme.
_PIN_MARGIN = 0.05  # A theme that is rebuilt from examples reaches this far beyond them.


@dataclass(frozen=True)
class _Group:
    """The themes of one sentiment."""

    themes: pd.DataFrame  # as in `_TYPES`
    centers: Centers
    members: pd.DataFrame  # `KEY`, theme, fit


def find_themes(
    view: CorrectedView, earlier: Artifact | None, edits: list[Edit], progress: Progress
) -> Artifact:
    clauses = _worth_reading(lens_clauses(view, progress), earlier)
    pins = list({pin.key: pin for edit in edits for pin in edit.pins}.values())
    names = [edit.name or "" for edit in edits] + [pin.name for pin in pins]
    names += [] if earlier is None else earlier.tables["themes"]["name"].tolist()
    taken, groups = {name.casefold() for name in names}, []
    for at, sentiment in enumerate(view.lens.sentiments):
        own = clauses.where(np.asarray(clauses.table["sentiment"] == at))
        wordings = Wordings.of(view, own, Reader.of(view.lens, at, len(clauses.table)), progress)
        progress("Grouping the clauses", at, len(view.lens.sentiments))
        kept = _stored(view, earlier, sentiment, wordings)
        kept = _with_pins(kept, [pin for pin in pins if pin.sentiment == sentiment], wordings)
        groups.append(_grouped(view, own, wordings, kept, sentiment, taken))
    return _as_artifact(groups)


def place_clauses(view: CorrectedView, found: Artifact, clauses: Clauses) -> pd.DataFrame:
    """Put corrected clauses into the themes of the aspects that the user gave them, or of none."""
    parts = []
    for at, sentiment in enumerate(view.lens.sentiments):
        own = clauses.where(np.asarray(clauses.table["sentiment"] == at))
        wordings = Wordings.of(view, own, Reader.of(view.lens, at), no_progress)
        space = _space(wordings)._replace(apart=_OTHERS_APART)
        labels, fits = nearest(space, _stored(view, found, sentiment, wordings).centers)
        positions = np.flatnonzero(found.tables["themes"]["sentiment"] == sentiment)
        parts.append(_members(own, wordings, np.append(positions, LOOSE)[labels], fits))
    return pd.concat(parts)


def _worth_reading(clauses: Clauses, earlier: Artifact | None) -> Clauses:
    table = clauses.table
    is_sure = clauses.aspects.any(axis=1) | np.asarray(table["score"] >= _DOUBTED)
    is_sure |= len(table) < _MANY
    if earlier is not None:
        is_sure |= is_among(table, earlier.tables["members"], KEY)
    return clauses.where(np.asarray(is_sure & (table["end"] - table["start"] <= _LONGEST_CLAUSE)))


def _grouped(
    view: CorrectedView,
    clauses: Clauses,
    wordings: Wordings,
    kept: _Group,
    sentiment: str,
    taken: set[str],
) -> _Group:
    """The kept themes have the first choice of the clauses, and new ones are made of the rest."""
    space, size = _space(wordings), len(kept.themes)
    sample = _COMPLAINTS_SAMPLED if wordings.reader.kind == COMPLAINT else _OTHERS_SAMPLED
    fresh = find_centers(space, (wordings.pointless < _HOPELESS) & (wordings.counts > 0), sample)
    centers = vetted(view.state.annotations, clauses.table, wordings, space, *fresh)
    likeness = space.of_centers(centers).similarity(space.of_centers(kept.centers))
    # A theme that has grown becomes as strict as it would be if it were found now.
    stricter = (centers.least[:, None] * (likeness >= SAME)).max(axis=0, initial=0)
    kept = replace(
        kept, centers=kept.centers._replace(least=np.maximum(kept.centers.least, stricter))
    )
    centers = centers.take(likeness.max(axis=1, initial=0) < SAME)

    labels, fits = nearest(space, kept.centers)
    staying = clauses.table[KEY].reset_index().merge(kept.members).drop_duplicates("index")
    labels[wordings.of_clause[staying["index"]]] = staying["theme"]
    fits[wordings.of_clause[staying["index"]]] = staying["fit"]
    loose = np.flatnonzero(labels == LOOSE)
    found, fits[loose] = nearest(space.take(loose), centers)
    texts = _texts_in(view, clauses, wordings, loose, found, len(centers.least))
    order = np.argsort(-texts, kind="stable")[: (texts >= FEWEST_TEXTS).sum()]
    members = [loose[found == at] for at in order]
    for number, own in enumerate(members, start=size):
        labels[own] = number
    centers = centers.take(order)

    # A theme that was rebuilt from examples gets its aspect from its new clauses.
    aspects = [_aspect_of(space, np.flatnonzero(labels == at)) for at in range(size + len(order))]
    every = kept.centers.joined(centers)
    is_settled = np.append(
        kept.themes["aspect"].isin(["", *view.lens.aspects]), [False] * len(order)
    )
    every = every._replace(aspects=np.where(is_settled, every.aspects, aspects).astype(np.intp))
    names = name_themes(wordings, members, centers.vectors, taken)
    rows = [
        (
            _key(name, sentiment, own, wordings),
            name,
            "",
            sentiment,
            wordings.general[own].mean() > 0.4,
        )
        for name, own in zip(names, members, strict=True)
    ]
    themes = pd.concat([kept.themes, _table(rows)], ignore_index=True)
    themes["aspect"] = pd.array([[*view.lens.aspects, ""][at] for at in every.aspects], "str")
    return _Group(themes, every, _members(clauses, wordings, labels, fits))


def _space(wordings: Wordings) -> Space:
    apart = _COMPLAINTS_APART if wordings.reader.kind == COMPLAINT else _OTHERS_APART
    return Space(wordings.vectors, wordings.aspects, wordings.counts, apart)


def _aspect_of(space: Space, members: Indices) -> int:
    own = space.take(members)
    found = centers_of(own._replace(counts=own.counts * FEWEST_TEXTS), np.zeros_like(members))
    return int(found.aspects[0]) if len(found.aspects) else NO_ASPECT


def _texts_in(
    view: CorrectedView,
    clauses: Clauses,
    wordings: Wordings,
    chosen: Indices,
    labels: Indices,
    size: int,
) -> Indices:
    """How many texts each theme has, if the chosen wordings have these labels."""
    every = np.full(len(wordings.texts), LOOSE)
    every[chosen] = labels
    uses = pd.DataFrame({"theme": every[wordings.of_clause], "row": clauses.table["row"]})
    uses = uses[view.shown[uses["row"]]].drop_duplicates()
    return np.bincount(uses["theme"] + 1, minlength=size + 1)[1:]


def _members(clauses: Clauses, wordings: Wordings, labels: Indices, fits: Floats) -> pd.DataFrame:
    own = wordings.of_clause
    table = clauses.table[KEY].assign(theme=labels[own].astype(np.int32), fit=fits[own])
    return table[table["theme"] != LOOSE]


def _stored(
    view: CorrectedView, found: Artifact | None, sentiment: str, wordings: Wordings
) -> _Group:
    """The themes of one sentiment that an artifact has, if any."""
    if found is None or found.weights is None:
        nothing = centers_of(_space(wordings), np.full(len(wordings.texts), LOOSE))
        members = pd.DataFrame(columns=[*KEY, "theme", "fit"], dtype=int).astype({"in_title": bool})
        return _Group(_table([]), nothing, members)
    themes, members = found.tables["themes"], found.tables["members"]
    own = np.flatnonzero(themes["sentiment"] == sentiment)
    arrays = safetensors.numpy.load(found.weights)
    aspects = pd.Index(view.lens.aspects).get_indexer(pd.Index(themes["aspect"]))
    centers = Centers(arrays["centers"], aspects, arrays["least"]).take(own)
    members = members[members["theme"].isin(own)]
    members = members.assign(theme=own.searchsorted(members["theme"]))
    return _Group(themes.iloc[own].reset_index(drop=True), centers, members)


def _with_pins(kept: _Group, pins: list[Pin], wordings: Wordings) -> _Group:
    """With the edited themes that it lacks, each rebuilt from the examples in the log."""
    reader, themes, centers = wordings.reader, [kept.themes], kept.centers
    for pin in pins:
        if pin.key not in kept.themes["key"].tolist():
            read = replace(reader, careful=len(pin.examples) * bool(reader.careful)).read(
                pin.examples
            )
            vectors = read.vectors(reader.kind)
            center = unit_rows(vectors.sum(axis=0))
            least = np.clip((vectors @ center).min(initial=1) - _PIN_MARGIN, NEAR, SAME)
            centers = centers.joined(
                Centers(center[None], np.array([NO_ASPECT]), np.array([least], np.float32))
            )
            is_general = read.general.sum() > 0.4 * len(vectors)
            themes.append(_table([(pin.key, pin.name, None, pin.sentiment, is_general)]))
    return _Group(pd.concat(themes, ignore_index=True), centers, kept.members)


def _key(name: str, sentiment: str, members: Indices, wordings: Wordings) -> str:
    said = "\n".join([name, sentiment, *(wordings.texts[at] for at in members)])
    return hashlib.sha256(said.encode(errors="replace")).hexdigest()[:12]


def _table(rows: Sequence[tuple[object, ...]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_TYPES)).astype(_TYPES)


def _as_artifact(groups: list[_Group]) -> Artifact:
    firsts = np.cumsum([0, *(len(group.themes) for group in groups)], dtype=np.int32)
    members = [
        group.members.assign(theme=group.members["theme"] + first)
        for group, first in zip(groups, firsts, strict=False)
    ]
    tables = {
        "themes": pd.concat([group.themes for group in groups], ignore_index=True),
        "members": pd.concat(members).sort_values(KEY, ignore_index=True),
    }
    arrays = {
        "centers": np.concatenate([group.centers.vectors for group in groups]),
        "least": np.concatenate([group.centers.least for group in groups]),
    }
    return Artifact(tables, safetensors.numpy.save(arrays))
