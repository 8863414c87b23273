"""Which aspects do you care about?"""

import json
import secrets
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd
import streamlit as st

from aspectlens import Corpus, InputError, Lens, Study
from aspectlens.features.lens_preview import (
    LensPreview,
    for_corpus,
    multilingual_notice,
    preview_lens,
    sample_of,
)
from aspectlens.lenses.catalog import presets
from aspectlens.lenses.files import is_safetensors
from aspectlens.lenses.keywords import KeywordLens
from aspectlens.lenses.keywords.definition import absent_keywords, format_keywords, parse_keywords
from aspectlens.study import view_of
from pages.shared import lens_draft, lens_training, state, study_versions, suggestions, uploads
from pages.shared.frame import frame, nothing_to_show, plain_errors, require_study
from pages.shared.lens_draft import Draft
from pages.shared.markup import lens as lens_markup
from pages.shared.widgets import (
    clickable,
    component,
    kept,
    label,
    notice,
    save_button,
    small,
    switch,
)

_ADVICE = """
**Name an aspect and a few of its keywords**, ask for suggestions, or start from a preset. A preview
appears here.

- Give each aspect three to six keywords, in the words that your texts use.
- Cover its different sides ("waiter", "reservation", "manager") before adding synonyms.
- Leave out general praise such as "good": that is what the sentiments are for.
- The lens learns the rest from your texts, and suggests more keywords and aspects.
"""


class Texts(NamedTuple):
    """What the lens is for. Texts that wait for their first lens have no study."""

    name: str
    corpus: Corpus
    study: Study | None = None


def texts_at_hand() -> Texts:
    """Files that the home page has just read, or else the open study's texts."""
    if waiting := state.waiting_texts():
        with st.sidebar, st.container(gap="xsmall", key="study"):
            label(waiting[0])
            small(f"{waiting[1].report.analyzable:,} texts, waiting for a lens")
            st.button("Put them aside", on_click=state.set_waiting_texts, args=(None,))
        return Texts(*waiting)
    study = require_study()
    with st.container():
        study_versions.follow_applying()
        with plain_errors():
            study_versions.show_versions()
    return Texts(study.name, view_of(study).state.spec.corpus, study)


def offer_presets() -> None:
    names = [name for name, path in presets().items() if path.suffix == ".toml"]

    def take_preset() -> None:
        if preset := st.session_state["lens preset"]:
            lens_draft.propose(f"The preset {preset}", Draft.of(Lens.load(preset).info))
        st.session_state["lens preset"] = None

    st.selectbox(
        "Start from",
        names,
        index=None,
        placeholder="A preset",
        format_func=lens_markup.preset_label,
        key="lens preset",
        on_change=take_preset,
    )


def show_form() -> None:
    with st.container(key="draft"):
        st.text_area(
            "Aspects, one a line, with a few keywords each",
            placeholder="food: pizza, taste\nservice: waiter, staff",
            height="content",
            disabled=suggestions.will_fill_form(),
            **lens_draft.field("aspects"),
        )
        st.text_area("Sentiments, or leave it empty", height=90, **lens_draft.field("sentiments"))
        with st.expander("Name and model"):
            st.text_input("Name of the lens", placeholder="keywords", **lens_draft.field("name"))
            st.text_input(
                "Model",
                placeholder="Chosen by the texts' language",
                help="A hub model or a folder. Type english to keep the English model for any "
                "texts.",
                **lens_draft.field("model"),
            )


def lens_of_form(texts: Texts) -> Lens | None:
    """The buttons keep their places whatever is typed, so a click straight after typing hits.

    A download button would hand over the lens of the run before, so saving takes a run too.
    """
    with st.container(horizontal=True):
        applying = study_versions.apply_button(texts.corpus)
        saving = st.button("Save the lens", icon=":material/download:")
        st.button("Update the preview")  # A field sends its text when the user leaves it.
    draft = lens_draft.current()
    if not (draft.aspects.strip() or applying or saving):
        return None
    lens = for_corpus(draft.lens(), texts.corpus)
    if applying:
        lens_draft.note_applied()
        study_versions.apply(texts.name, texts.corpus, lens)
    if saving:
        with TemporaryDirectory() as folder:
            lens.save(path := Path(folder) / "lens.toml")
            content = path.read_text(encoding="utf-8")
        st.session_state["saved lens"] = {"id": secrets.token_hex(), "content": content}
    return lens


@st.cache_resource(max_entries=8, show_spinner=False)
def try_lens(sample: pd.DataFrame, fingerprint: str, model: str, _lens: Lens) -> LensPreview:
    return preview_lens(sample, _lens)


def show_preview(corpus: Corpus, lens: Lens) -> None:
    with st.spinner("Trying the lens on a sample. Its first use loads a model.", show_time=True):
        preview = try_lens(sample_of(corpus), lens.info.fingerprint, lens.info.model, lens)
    label(
        f"Not covered by any aspect: {preview.uncovered_words:.0%} of the words, "
        f"and {preview.uncovered_texts:.0%} of the texts."
    )
    small(f"Estimated on {len(preview.view):,} random texts. Click a suggestion to add it.")

    def add(_: str, offer: str) -> None:
        aspect, added = json.loads(offer)
        with suppress(InputError):  # The click may come with typing that is newer than the preview.
            typed = parse_keywords(lens_draft.current().aspects)
            grown = {**typed, aspect: typed.get(aspect, []) + added}
            lens_draft.set_aspects(format_keywords(grown))

    clickable(lens_markup.suggestions(preview), key="suggestions", on_click=add)
    st.html(lens_markup.sample_texts(preview.view))


def warn_of_absent_keywords(corpus: Corpus, lens: Lens) -> None:
    typed = [keyword for group in lens.info.settings["keywords"].values() for keyword in group]
    if absent := absent_keywords(
        typed, corpus.table["title"].tolist(), corpus.table["text"].tolist()
    ):
        if lens.info.english_only:
            notice(f"In no text, so check the spelling: {', '.join(absent)}", "warning")
        else:
            small(f"In no text, so they count by their meaning alone: {', '.join(absent)}")


def draft_from_keywords(texts: Texts) -> None:
    editor, results = st.columns([2, 3], gap="large")
    corpus, lens = texts.corpus, None
    with editor:
        with st.container(), plain_errors():
            suggestions.offer_suggestions(corpus)
            offer_presets()
            lens_draft.ask_about_proposal()
        show_form()
        with st.container(), plain_errors():
            lens = lens_of_form(texts)
        study_versions.explain_applying(texts.name, texts.study)
        mount = component("draft", "<span hidden></span>")
        mount(data={"saved": st.session_state.get("saved lens")}, key="draft script")
    with results:
        lens_draft.show_standing(texts.study)
        # This comes before the preview, which would start the download.
        if not lens_draft.current().model.strip() and (language := multilingual_notice(corpus)):
            notice(language)
        if lens is None:
            st.markdown(_ADVICE)
            return
        show_preview(corpus, lens)
    with editor:
        warn_of_absent_keywords(corpus, lens)


def train(texts: Texts) -> None:
    editor, results = st.columns([2, 3], gap="large")
    with editor, plain_errors():
        lens_training.offer_training(texts.corpus, texts.study)
    with results, plain_errors():
        offer_trained(texts, lens_training.trained_lens())


def open_file(texts: Texts) -> None:
    key = state.own_key("lens file")

    def edit_if_keywords() -> None:
        if (upload := st.session_state[key]) and not is_safetensors(upload.getvalue()):
            with suppress(InputError):  # The page then says what is wrong with the file.
                lens = KeywordLens.from_file(uploads.saved(upload))
                lens_draft.propose(upload.name, Draft.of(lens.info))

    editor, results = st.columns([2, 3], gap="large")
    upload = editor.file_uploader(
        "A lens file", type=["toml", "safetensors"], key=key, on_change=edit_if_keywords
    )
    with results, plain_errors():
        if upload is None:
            raise nothing_to_show("Choose a lens that you or a colleague saved.")
        with uploads.opened(upload) as path:
            lens = Lens.load(path)
        offer_trained(texts, lens)


def offer_trained(texts: Texts, lens: Lens) -> None:
    with st.container(horizontal=True):
        if study_versions.apply_button(texts.corpus):
            study_versions.apply(texts.name, texts.corpus, lens)
        save_button("Save the lens", lens.save, "lens.safetensors", icon=":material/download:")
    study_versions.explain_applying(texts.name, texts.study)
    lens_training.show_lens(texts.corpus, lens)


_WAYS = {
    lens_draft.FROM_KEYWORDS: draft_from_keywords,
    "From examples": train,
    "From a lens file": open_file,
}

with frame("Lens", "Which aspects do you care about? Name them, and see at once what they find."):
    texts = texts_at_hand()
    lens_draft.begin(texts.corpus, texts.study)
    _WAYS[switch("Make the lens", list(_WAYS), **kept(lens_draft.WAY))](texts)
