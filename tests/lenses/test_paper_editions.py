import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

import aspectlens as al
from aspectlens.lenses import model_of
from aspectlens.lenses.files import metadata, read_header
from aspectlens.lenses.sentences.network import role_probabilities, sentence_pieces
from aspectlens.models.encoder import Encoder
from aspectlens.models.gated_cnn import weights_of
from aspectlens.models.pieces import load_piece_table
from aspectlens.models.pretrained import MINILM
from aspectlens.recipes.role_network import RoleNetwork

STORED = Path(__file__).parent / "stored-paper"
SENTENCES = ["Fires are a threat.", "We train a network on images.", "It finds 94% of them."]


@pytest.mark.parametrize("count", [1, 3])
def test_numpy_gives_the_roles_that_pytorch_does(count):
    table, sentences = load_piece_table(MINILM), SENTENCES[:count]
    network = RoleNetwork(table.width, 3).eval()
    pieces = list(map(torch.tensor, sentence_pieces(table, sentences)))

    expected = network(torch.from_numpy(table.rows), [pieces]).softmax(dim=1).detach().numpy()

    found = role_probabilities(weights_of(network), table, sentences)
    assert found == pytest.approx(expected, abs=1e-5)


def test_the_transformer_reads_each_word_once(monkeypatch):
    passages, encode = [], Encoder.encode

    def noting(encoder, documents):
        documents = list(documents)
        passages.extend(passage for document in documents for passage in document)
        return encode(encoder, documents)

    monkeypatch.setattr(Encoder, "encode", noting)

    model_of("paper").predict(["Smoke"], [" ".join(SENTENCES)])

    assert " ".join(passages).split() == " ".join(["Smoke", *SENTENCES]).split()


def test_a_stored_study_goes_on_in_its_own_space(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "study")
    stored = np.load(next(folder.glob("data/vectors-*.npy"))).astype(np.float32)
    table = al.load(folder).corpus.table
    records = table["title"].tolist(), table["text"].tolist()

    def cosines(lens):
        fitted = model_of(lens).fit(*records, seed=0, progress=lambda *_: None)
        return (fitted.predict(*records).vectors * stored).sum(axis=2)[stored.any(axis=2)]

    assert cosines(next(folder.glob("data/lens-*"))).min() > 0.995
    assert cosines("paper").max() < 0.995


@pytest.mark.parametrize(
    ("name", "array", "message"),
    [
        ("edition", np.array([99]), "newer version"),
        ("edition", np.array([0]), "damaged"),
        ("edition", np.array([1, 2]), "damaged"),
        ("role.bias", np.zeros(4), "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_gets_a_message(tmp_path, name, array, message):
    content, path = model_of("paper").to_bytes(), tmp_path / "odd.safetensors"
    arrays = {**safetensors.numpy.load(content), name: array}
    header = metadata("sentences", card=read_header(content)["card"])
    safetensors.numpy.save_file(arrays, path, header)

    with pytest.raises(al.InputError, match=message):
        al.Lens.load(path)
