"""Which aspects do you care about?"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import streamlit as st

from aspectlens import Corpus, Lens
from aspectlens.figures import lens_panels
from aspectlens.lenses.base import LensInfo
from aspectlens.lenses.catalog import presets
from aspectlens.lenses.keywords import KeywordLens
from aspectlens.lenses.keywords.sample import absent_keywords
from aspectlens.lenses.typed_keywords import format_keywords, parse_keywords
from aspectlens.study.lens_preview import LensPreview, preview_lens, sample_of
from pages.shared import state, teaching, work
from pages.shared.filters import kept
from pages.shared.frame import frame, nothing_to_show, plain_errors, require_study
from pages.shared.widgets import clickable, label, notice, small

_USUAL_SENTIMENTS = "positive: good, great, excellent\nnegative: bad, terrible, poor"
_KEYWORDS, _EXAMPLES, _FILE = "From keywords", "From examples", "From a lens file"


def texts_at_hand() -> tuple[str, Corpus]:
    """Files that the home page has just read, or else the open study's texts."""
    if waiting := st.session_state.get("waiting for a lens"):
        name, corpus = waiting
    else:
        study = require_study()
        name, corpus = study.name, study.corpus
        if state.recall("lens aspects") is None and study.lens.kind == "keywords":
            fill_editor(study.lens)
    return name, corpus


def fill_editor(lens: LensInfo) -> None:
    state.keep("lens name", lens.name)
    state.keep("lens aspects", format_keywords(lens.settings["keywords"]))
    state.keep("lens sentiments", format_keywords(lens.settings["sentiment_keywords"]))
    state.keep("lens model", "" if lens.english_only else lens.model)


def offer_starting_points() -> None:
    """Above the editor, which cannot be filled once it has been drawn."""
    names = [name for name, path in presets().items() if path.suffix == ".toml"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        preset = st.selectbox("Start from", names, index=None, placeholder="A preset")
        with st.popover("Open a file"):
            upload = st.file_uploader("A lens file", type="toml", max_upload_size=1)
    if is_new_choice("preset", preset):
        fill_editor(Lens.load(str(preset)).info)
    if is_new_choice("upload", upload and upload.file_id) and upload is not None:
        with TemporaryDirectory() as folder, plain_errors():
            path = Path(folder) / "lens.toml"
            path.write_bytes(upload.getvalue())
            fill_editor(KeywordLens.from_file(path).info)
    if edited := state.recall("lens request"):
        state.keep("lens aspects", edited)
        state.keep("lens request", None)


def is_new_choice(name: str, choice: object) -> bool:
    earlier = state.recall(f"lens {name}")
    state.keep(f"lens {name}", choice)
    return choice is not None and choice != earlier


def edit_lens() -> KeywordLens:
    aspects = st.text_area(
        "Aspects, one a line, with a few keywords each",
        placeholder="food: pizza, taste\nservice: waiter, staff",
        height=190,
        **kept("lens aspects"),
    )
    if state.recall("lens sentiments") is None:
        state.keep("lens sentiments", _USUAL_SENTIMENTS)
    sentiments = st.text_area("Sentiments, or leave it empty", **kept("lens sentiments"))
    with st.expander("Name and model"):
        name = st.text_input("Name of the lens", placeholder="keywords", **kept("lens name"))
        model = st.text_input(
            "Model",
            placeholder="The default, for English",
            help="A hub model or a folder. For other languages, try "
            "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2.",
            **kept("lens model"),
        )
    st.button("Update the preview")  # leaving a field is what sends its text
    if not aspects.strip():
        raise nothing_to_show("Name an aspect and a few of its keywords, or start from a preset.")
    return KeywordLens.create(
        parse_keywords(aspects),
        parse_keywords(sentiments) or None,
        name=name.strip() or "keywords",
        model=model.strip() or None,
    )


@st.cache_resource(max_entries=8, show_spinner="Trying the lens on a sample")
def try_lens(sample: pd.DataFrame, fingerprint: str, _lens: Lens) -> LensPreview:
    return preview_lens(sample, _lens)


def show_preview(corpus: Corpus, lens: KeywordLens) -> None:
    preview = try_lens(sample_of(corpus), lens.info.fingerprint, lens)
    keywords: dict[str, list[str]] = lens.info.settings["keywords"]
    label(
        f"Not covered by any aspect: {preview.uncovered_words:.0%} of the words, "
        f"and {preview.uncovered_texts:.0%} of the texts."
    )
    small(f"Estimated on {len(preview.study):,} random texts. Click a suggestion to add it.")
    if offer := clickable(lens_panels.suggestions(preview), key="suggestions")[1]:
        aspect, added = json.loads(offer)
        state.keep(
            "lens request", format_keywords({**keywords, aspect: keywords.get(aspect, []) + added})
        )
        st.rerun()
    st.html(lens_panels.sample_texts(preview))


def offer_to_apply(
    name: str, corpus: Corpus, lens: Lens, file: str | bytes, file_name: str
) -> None:
    with st.container(horizontal=True):
        if st.button(f"Apply to all {corpus.report.analyzable:,} texts", type="primary"):
            earlier = None if "waiting for a lens" in st.session_state else state.study_folder()
            state.choose_folder(work.start_study(name, corpus, lens, earlier))
            state.go_to("read")
        st.download_button(
            "Save the lens",
            file,
            file_name,
            icon=":material/download:",
            on_click="ignore",
        )
    small(f"This makes a new study of “{name}”. Earlier studies stay as they are.")


def warn_of_absent_keywords(corpus: Corpus, lens: KeywordLens) -> None:
    typed = [keyword for group in lens.info.settings["keywords"].values() for keyword in group]
    if absent := absent_keywords(
        typed, corpus.table["title"].tolist(), corpus.table["text"].tolist()
    ):
        notice(f"In no text, so check the spelling: {', '.join(absent)}", "warning")


def draft_from_keywords(name: str, corpus: Corpus) -> None:
    editor, results = st.columns([2, 3], gap="large")
    lens = None
    with editor, plain_errors():
        offer_starting_points()
        lens = edit_lens()
    if lens is not None:
        with results:
            show_preview(corpus, lens)
        with editor:
            offer_to_apply(name, corpus, lens, lens.to_toml(), "lens.toml")
            warn_of_absent_keywords(corpus, lens)


def train_or_open(name: str, corpus: Corpus, way: str) -> None:
    editor, results = st.columns([2, 3], gap="large")
    if way == _EXAMPLES:
        with editor, plain_errors():
            teaching.offer_training(corpus)
        with results, plain_errors():
            offer_trained(name, corpus, teaching.trained_lens())
    else:
        with editor, plain_errors():
            lens = teaching.opened_lens()
            with results, plain_errors():
                offer_trained(name, corpus, lens)


def offer_trained(name: str, corpus: Corpus, lens: Lens) -> None:
    offer_to_apply(name, corpus, lens, lens._to_bytes(), "lens.safetensors")
    teaching.show_lens(corpus, lens)


with frame("Lens", "Which aspects do you care about? Name them, and see at once what they find."):
    name, corpus = texts_at_hand()
    way = st.segmented_control(
        "Make the lens",
        [_KEYWORDS, _EXAMPLES, _FILE],
        default=_KEYWORDS,
        required=True,
        label_visibility="collapsed",
        **kept("lens way"),
    )
    if way == _KEYWORDS:
        draft_from_keywords(name, corpus)
    else:
        train_or_open(name, corpus, way)
