"""Train the encoder of the points that clauses make.

python -m aspectlens.recipes.themes --data FOLDER --cache FOLDER --out FOLDER

Its data and limits are in features/themes/points.md.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

from aspectlens._util.arrays import Floats
from aspectlens.features.themes import encoder
from aspectlens.features.themes.encoder import COMPLAINT, HEADS, NONE, OTHER, PRAISE, Head
from aspectlens.lenses.keywords.embeddings import softmax
from aspectlens.models.pretrained import MINILM, Pretrained
from aspectlens.recipes.keywords import parse_options, save_weights
from aspectlens.recipes.themes import examples
from aspectlens.recipes.themes.examples import NO_POINT, OTHER_POINT
from aspectlens.recipes.themes.training import fit_head, train_reader

_HEAD_COPIES, _READER_COPIES, _LABELLED_COPIES = 3, 10, 3
_LABELLED_WEIGHT = 1.5  # against a copy of a written clause
_REPEATED_WEIGHT = 0.7  # of a clause that the quick reader sees in several copies
_EPOCHS = 8


def train(data: Path, cache: Path, limit: int | None = None) -> dict[str, Floats]:
    written, labelled = examples.written_points(_HEAD_COPIES), examples.labelled_points(data, limit)
    points = _points(written)
    taught = pd.concat([written.groupby("point").head(limit or len(written)), labelled])
    labels = points.index.get_indexer(pd.Index(taught["point"]))
    alike = np.where(points["kind"].to_numpy()[labels] <= PRAISE, labels, -1)
    weights = np.where(taught["line"].isna(), _LABELLED_WEIGHT, 1).astype(np.float32)
    vectors = {model: _embedded(model, taught["text"], cache) for model in HEADS}
    heads = {model: fit_head(vectors[model], labels, weights, alike) for model in HEADS}

    # The quick reader learns the labels, and the English head's reading of many more clauses.
    copies = examples.written_points(_READER_COPIES).groupby("point").head(limit or 10**6)
    repeated = pd.concat([copies, *[labelled] * _LABELLED_COPIES])
    meanings = pd.DataFrame(heads[MINILM].read(vectors[MINILM]).meanings, taught["text"])
    meanings = meanings[~meanings.index.duplicated()].reindex(repeated["text"], fill_value=0)
    shares = np.eye(len(points))[points.index.get_indexer(pd.Index(repeated["point"]))]
    real = examples.review_clauses(data, limit).query("text not in @labelled.text")
    read = heads[MINILM].read(_embedded(MINILM, real["text"], cache))
    # A clause that praises makes no complaint, however like one it is worded, and the reverse.
    opposed = points["kind"].to_numpy() == np.where(real["praise"], COMPLAINT, PRAISE)[:, None]
    reader = train_reader(
        [*repeated["text"], *real["text"]],
        np.vstack([meanings, read.meanings], dtype=np.float32),
        np.vstack([shares, softmax(read.logits - 2 * opposed)], dtype=np.float32),
        np.repeat(np.array([_REPEATED_WEIGHT, 1], np.float32), [len(repeated), len(real)]),
        heads[MINILM],
        _EPOCHS if limit is None else 1,
    )
    return {
        "kinds": points["kind"].to_numpy(np.float32),
        "general": points["general"].to_numpy(np.float32),
        **{f"quick.{name}": one.numpy() for name, one in reader.state_dict().items()},
        **{
            f"{HEADS[model]}.{name}": one
            for model, head in heads.items()
            for name, one in zip(Head._fields, head, strict=True)
        },
    }


def _points(written: pd.DataFrame) -> pd.DataFrame:
    """By name, in the order of the logits: kind, general."""
    points = written.groupby("point")[["praise", "general"]].first().drop(NO_POINT)
    points["kind"] = np.where(points.pop("praise"), PRAISE, COMPLAINT)
    rest = pd.DataFrame({"general": False, "kind": [OTHER, NONE]}, [OTHER_POINT, NO_POINT])
    return pd.concat([points, rest])


def _embedded(model: Pretrained, texts: pd.Series, cache: Path) -> Floats:
    digest = pd.util.hash_pandas_object(texts.reset_index(drop=True)).to_numpy().sum()
    kept = cache / f"points-{HEADS[model]}-{digest:x}.npy"
    if not kept.is_file():
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.save(kept, encoder.embed_clauses(model, texts.tolist()))
    return np.asarray(np.load(kept))


def main() -> None:
    options = parse_options(__doc__)
    torch.set_flush_denormal(True)
    weights = train(options.data, options.cache, options.limit)
    tensors = {name: torch.tensor(np.ascontiguousarray(one)) for name, one in weights.items()}
    save_weights(tensors, options.out / encoder.WEIGHTS.name)


if __name__ == "__main__":
    main()
