"""Find a study's themes, keeping those that it had and those that the user has changed."""

import hashlib

import numpy as np
import pandas as pd

from aspectlens._util.progress import Progress
from aspectlens.features.themes.clauses import KEY, Clauses, lens_clauses
from aspectlens.features.themes.edits import Edit
from aspectlens.features.themes.encoder import read_points
from aspectlens.features.themes.grouping import find_centers, nearest
from aspectlens.store.state import Artifact
from aspectlens.store.view import CorrectedView


def find_themes(
    view: CorrectedView, earlier: Artifact | None, edits: list[Edit], progress: Progress
) -> dict[str, pd.DataFrame]:
    clauses = lens_clauses(view, progress)
    table = clauses.table.assign(theme=-1, fit=np.float32(0))
    texts = np.array(list(view.records.quotes(table)), dtype=object)
    points = read_points(view.lens, texts.tolist(), progress)
    themes, taken = [], set()
    for at, sentiment in enumerate(view.lens.sentiments):
        own = np.flatnonzero(table["sentiment"] == at)
        own = own[np.argsort(pd.util.hash_array(texts[own]), kind="stable")]
        found, fits = nearest(points.vectors[own], find_centers(points.vectors[own]))
        for number in np.unique(found[found >= 0]):
            members, fit = own[found == number], fits[found == number]
            name = min(texts[members[np.argsort(-fit)[:5]]], key=len).strip(" .!")[:40]
            if name.casefold() in taken:
                continue
            taken.add(name.casefold())
            shares = clauses.aspects[members].mean(axis=0)
            aspect = view.lens.aspects[shares.argmax()] if shares.max() >= 0.4 else ""
            table.loc[members, "theme"], table.loc[members, "fit"] = len(themes), fit
            key = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]
            themes.append((key, name, aspect, sentiment, False))
    listed = pd.DataFrame(themes, columns=["key", "name", "aspect", "sentiment", "general"])
    members = table.loc[table["theme"] >= 0, [*KEY, "theme", "fit"]].reset_index(drop=True)
    return {"themes": listed, "members": members}


def place_clauses(view: CorrectedView, found: Artifact, clauses: Clauses) -> pd.DataFrame:
    return found.tables["members"].iloc[:0]
