import json

import numpy as np
import pandas as pd
import pytest
import safetensors.torch
import torch

import aspectlens as al
from aspectlens._util.progress import no_progress
from aspectlens.features.lens_training import TrainingReport, distillation, tables
from aspectlens.features.lens_training.plots import cross_auc_table, losses_figure
from aspectlens.figures.printed import render
from aspectlens.lenses import model_of
from aspectlens.lenses.files import read_header
from aspectlens.text.words import split_words
from benchmarks.neighbors import text_auc

ASPECTS = ["food", "service"]


def unseen_auc(lens, reviews, vectors_of, classes_of):
    unseen = reviews[72:]
    study = al.analyze(unseen["text"].tolist(), lens)
    return text_auc(study.vectors(vectors_of), unseen[classes_of].to_numpy()).mean()


@pytest.mark.training
def test_each_aspect_learns_its_own_ratings_and_words(rated_lens, reviews):
    assert unseen_auc(rated_lens, reviews, "food", "food") > 0.95
    assert unseen_auc(rated_lens, reviews, "service", "service") > 0.95
    assert unseen_auc(rated_lens, reviews, "food", "service") < 0.75
    words = al.analyze(reviews["text"].tolist(), rated_lens).top_words(2)
    for aspect, word in words[["aspect", "word"]].to_numpy():
        assert reviews[f"said of {aspect}"].str.contains(word).any()


@pytest.mark.training
def test_the_file_reads_the_same_and_keeps_its_report(rated_lens, reviews, tmp_path):
    rated_lens.save(tmp_path / "rated.safetensors")
    opened, texts = al.Lens.load(tmp_path / "rated.safetensors"), reviews["text"].tolist()
    report = TrainingReport.of(opened.info)

    assert al.analyze(texts, opened).spans().equals(al.analyze(texts, rated_lens).spans())
    assert report.losses["held_out"][report.kept_epoch - 1] < report.losses["held_out"][0]
    assert report.cross_auc.loc["food", "food"] > report.cross_auc.loc["food", "service"]
    assert b"Loss by epoch" in render(losses_figure(report), "svg")
    assert TrainingReport.of(al.Lens.load("pico").info) is None


@pytest.mark.training
def test_the_seed_alone_decides_the_lens(reviews):
    def fingerprint(seed, progress=lambda *_: None):
        table = reviews[:24]
        return al.train_lens(table, "food", epochs=1, seed=seed, progress=progress).info.fingerprint

    # Drawing random numbers in mid-training is what another thread would do.
    assert fingerprint(1) == fingerprint(1, lambda *_: torch.rand(1)) != fingerprint(2)


@pytest.mark.training
def test_noise_stops_the_training_early_and_names_stay_text(reviews):
    noise = np.random.default_rng(0).choice(["a", "b", "c"], 30)
    lens = al.train_lens(reviews[:30].assign(**{"<b>": noise}), ["<b>"], epochs=50)
    report = TrainingReport.of(lens.info)

    assert len(report.losses) == report.kept_epoch + 2 < 50
    assert "scores are rough" in al.analyze(["A text."], lens).notes[-1]
    assert "&lt;b&gt;" in cross_auc_table(report)


def test_a_teacher_scores_each_word_of_the_training_texts_only(reviews, monkeypatch):
    monkeypatch.setattr(distillation, "_FEWEST_TEACHER_TEXTS", 10)
    texts, titles = reviews["text"].tolist()[:21], [""] * 21
    words, liked = split_words(titles, texts), reviews[["service"]].to_numpy(np.float32)

    targets = distillation.word_soft_targets(
        titles, texts, words, liked, np.arange(20), no_progress
    )

    found = targets[:, 0]
    means = pd.Series(found).groupby(np.array(words.forms)[words.form_ids]).mean()
    assert means["kind"] > 0 > means["rude"]
    assert np.array_equal(np.isnan(found), words.rows == 20)


@pytest.mark.training
def test_triplets_name_their_own_aspects(reviews):
    seen = reviews[:72]
    triplets = [
        {
            "aspect": "sentiment",
            "text": text,
            "similar": seen["text"][seen["food"] == rating].sample(random_state=row).item(),
            "different": seen["text"][seen["food"] != rating].sample(random_state=row).item(),
        }
        for row, (text, rating) in enumerate(seen[["text", "food"]].to_numpy())
    ]
    lens = al.train_lens(pd.DataFrame(triplets), epochs=2)

    assert lens.aspects == ["sentiment"]
    assert unseen_auc(lens, reviews, "sentiment", "food") > 0.9


@pytest.mark.training
def test_summaries_of_grouped_studies_show_where_each_aspect_is(reviews):
    seen = reviews[:72]
    summaries = {aspect: seen[f"said of {aspect}"] for aspect in ASPECTS}
    table = pd.DataFrame({"text": seen["text"], **summaries})
    table["group"] = table["food"] + table["service"]
    lens = al.train_lens(table, ASPECTS, source="summaries", epochs=2)

    gates = al.analyze(["Slow staff, it was raining, fresh bread."], lens).gates("0")
    assert gates["word"][gates["food"].idxmax()] in ("fresh", "bread")
    assert gates["word"][gates["service"].idxmax()] in ("Slow", "staff")


@pytest.mark.training
def test_the_command_learns_spans_from_a_file(reviews, run_here, tmp_path):
    file, out = tmp_path / "spans.jsonl", tmp_path / "new" / "marked.safetensors"
    spans = reviews[["text", "marked"]].rename(columns={"marked": "spans"})
    spans[:72].to_json(file, orient="records", lines=True)

    done = run_here("train", "lens", file, "--out", out, "--epochs", 3)

    assert done.returncode == 0, done.stderr
    assert "diagonal should lead" in done.stdout
    found = al.analyze(reviews["text"][72:].tolist(), out).spans()
    for aspect in ASPECTS:
        phrases = found["text"][found["aspect"] == aspect]
        assert phrases.tolist() == reviews[f"said of {aspect}"][72:].tolist()


def test_doccanos_labels_are_told_from_a_column_of_ratings(tmp_path):
    for label, source in (([[0, 4, "food"]], "spans"), (4, "ratings")):
        (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Cold pizza", "label": label}))

        assert tables.guess_source(tables.as_frame(tmp_path / "a.jsonl"), []) == source


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda table: table[:5], {}, 'too few examples of "food": 5 different texts'),
        (lambda table: table.assign(text="Same."), {}, "1 different text with"),
        (lambda table: table.assign(food=4.0), {}, 'one class only: .* has "4"'),
        (lambda table: table.assign(food=["odd", *["usual"] * 95]), {}, "both train and check"),
        (lambda table: table, {"aspects": ["text"]}, "which of .* holds the texts|both train"),
        (lambda table: table.assign(food=range(96)), {"source": "groups"}, "both train and check"),
        (lambda table: table, {"aspects": ["fod"]}, 'no column "fod".*"food"'),
        (lambda table: table, {"aspects": None}, "Name the columns"),
        (lambda table: table, {"source": "stars"}, "cannot learn from 'stars'"),
        (lambda table: table, {"seed": -1}, "seed must be .* not -1"),
        (lambda table: table["text"].tolist(), {}, "A list holds nothing"),
        (lambda table: table[:0], {}, "empty"),
        (lambda table: table.assign(spans=table["marked"]), {"aspects": ["wine"]}, '"service"'),
        (lambda table: table.assign(spans=table["marked"])[:4], {"aspects": None}, "4 texts"),
        (lambda table: table.assign(similar="a"), {"aspects": ["x"]}, 'no column "aspect"'),
    ],
)
def test_a_table_that_cannot_be_learnt_from_gets_a_message(reviews, change, options, message):
    with pytest.raises(al.InputError, match=message):
        al.train_lens(change(reviews), **{"aspects": ["food"], **options})


@pytest.mark.parametrize(
    "damage",
    [
        lambda header, weights: header["card"]["thresholds"].pop(),
        lambda header, weights: header["card"].update(model=None),
        lambda header, weights: header["shape"].update(width=10**6),
        lambda header, weights: header["shape"].update(local_dilations=[1, 0, 4, 8]),
        lambda header, weights: weights["gates.gate.bias"].fill_(float("nan")),
        lambda header, weights: weights.pop("gates.gate.bias"),
    ],
)
def test_a_damaged_lens_file_gets_a_message(tmp_path, damage):
    content, path = model_of("pico").to_bytes(), tmp_path / "bad.safetensors"
    header, weights = read_header(content), safetensors.torch.load(content)
    damage(header, weights)
    safetensors.torch.save_file(weights, path, {"lens": json.dumps(header)})

    with pytest.raises(al.InputError, match="lens file is damaged"):
        al.Lens.load(path)
