"""Which aspects do you care about?"""

import json
from contextlib import suppress

import pandas as pd
import streamlit as st

from aspectlens import Corpus, InputError, Lens
from aspectlens.features.lens_preview import (
    LensPreview,
    for_corpus,
    multilingual_notice,
    preview_lens,
    sample_of,
)
from aspectlens.features.overview import has_praise_and_blame
from aspectlens.lenses.catalog import presets
from aspectlens.lenses.files import is_safetensors
from aspectlens.lenses.keywords import KeywordLens
from aspectlens.lenses.keywords.definition import (
    USUAL_SENTIMENTS,
    absent_keywords,
    format_keywords,
    parse_keywords,
)
from aspectlens.lenses.protocol import LensInfo
from aspectlens.study import view_of
from pages.shared import lens_training, sources, state, suggestions, work
from pages.shared.frame import frame, nothing_to_show, plain_errors, require_study
from pages.shared.markup import lens as lens_markup
from pages.shared.widgets import clickable, kept, label, notice, save_button, small, switch

_KEYWORDS, _EXAMPLES, _FILE = "From keywords", "From examples", "From a lens file"
_ADVICE = """
**Name an aspect and a few of its keywords**, ask for suggestions, or start from a preset. A preview
appears here.

- Give each aspect three to six keywords, in the words that your texts use.
- Cover its different sides ("waiter", "reservation", "manager") before adding synonyms.
- Leave out general praise such as "good": that is what the sentiments are for.
- The lens learns the rest from your texts, and suggests more keywords and aspects.
"""


def texts_at_hand() -> tuple[str, Corpus]:
    """Files that the home page has just read, or else the open study's texts."""
    if waiting := state.waiting_texts():
        with st.sidebar, st.container(gap="xsmall", key="study"):
            label(waiting[0])
            small(f"{waiting[1].report.analyzable:,} texts, waiting for a lens")
            st.button("Put them aside", on_click=state.set_waiting_texts, args=(None,))
        return waiting
    study = require_study()
    if not study.lens.has_opinions:
        aspects = ", ".join(study.aspects)
        small(f"This study already has a lens, which finds {aspects}. Here you can make another.")
    elif state.recall("lens aspects") is None:
        fill_editor(study.lens)
    # The new study gets the decisions on duplicates too, so it starts from the imported records.
    return study.name, view_of(study).state.spec.corpus


def fill_editor(lens: LensInfo) -> None:
    state.keep("lens name", lens.name)
    state.keep("lens aspects", format_keywords(lens.settings["keywords"]))
    state.keep("lens sentiments", format_keywords(lens.settings["sentiment_keywords"]))
    state.keep("lens model", "" if lens.english_only else lens.model)


def offer_presets() -> None:
    names = [name for name, path in presets().items() if path.suffix == ".toml"]

    def take_preset() -> None:
        if preset := state.recall("lens preset"):
            fill_editor(Lens.load(preset).info)

    st.selectbox(
        "Start from",
        names,
        index=None,
        placeholder="A preset",
        format_func=lens_markup.preset_label,
        key=state.own_key("lens preset"),
        on_change=take_preset,
    )


def edit_lens() -> Lens | None:
    aspects = st.text_area(
        "Aspects, one a line, with a few keywords each",
        placeholder="food: pizza, taste\nservice: waiter, staff",
        height="content" if state.recall("lens aspects", "").count("\n") > 3 else 160,
        disabled=suggestions.will_fill_form(),
        **kept("lens aspects"),
    )
    if state.recall("lens sentiments") is None:
        state.keep("lens sentiments", format_keywords(USUAL_SENTIMENTS))
    sentiments = st.text_area("Sentiments, or leave it empty", height=90, **kept("lens sentiments"))
    with st.expander("Name and model"):
        name = st.text_input("Name of the lens", placeholder="keywords", **kept("lens name"))
        model = st.text_input(
            "Model",
            placeholder="Chosen by the texts' language",
            help="A hub model or a folder. Type english to keep the English model for any texts.",
            **kept("lens model"),
        )
    st.button("Update the preview")  # A field sends its text when the user leaves it.
    if not aspects.strip():
        return None
    return Lens.from_keywords(
        parse_keywords(aspects),
        parse_keywords(sentiments) or None,
        name=name.strip() or "keywords",
        model=model.strip() or None,
    )


@st.cache_resource(max_entries=8, show_spinner=False)
def try_lens(sample: pd.DataFrame, fingerprint: str, model: str, _lens: Lens) -> LensPreview:
    return preview_lens(sample, _lens)


def show_preview(corpus: Corpus, lens: Lens) -> None:
    with st.spinner("Trying the lens on a sample. Its first use loads a model.", show_time=True):
        preview = try_lens(sample_of(corpus), lens.info.fingerprint, lens.info.model, lens)
    keywords: dict[str, list[str]] = lens.info.settings["keywords"]
    label(
        f"Not covered by any aspect: {preview.uncovered_words:.0%} of the words, "
        f"and {preview.uncovered_texts:.0%} of the texts."
    )
    small(f"Estimated on {len(preview.view):,} random texts. Click a suggestion to add it.")

    def add(_: str, offer: str) -> None:
        aspect, added = json.loads(offer)
        grown = {**keywords, aspect: keywords.get(aspect, []) + added}
        state.keep("lens aspects", format_keywords(grown))

    clickable(lens_markup.suggestions(preview), key="suggestions", on_click=add)
    st.html(lens_markup.sample_texts(preview.view))


def offer_to_apply(name: str, corpus: Corpus, lens: Lens, file_name: str) -> None:
    with st.container(horizontal=True):
        if st.button(f"Apply to all {corpus.report.analyzable:,} texts", type="primary"):
            earlier = None if state.waiting_texts() else state.study_folder()
            folder = work.start_study(name, corpus, lens, earlier)
            state.open_study(folder, has_praise_and_blame(lens.info))
        save_button("Save the lens", lens.save, file_name, icon=":material/download:")
    small(f"This makes a new study of “{name}”. Earlier studies stay as they are.")


def warn_of_absent_keywords(corpus: Corpus, lens: Lens) -> None:
    typed = [keyword for group in lens.info.settings["keywords"].values() for keyword in group]
    if absent := absent_keywords(
        typed, corpus.table["title"].tolist(), corpus.table["text"].tolist()
    ):
        if lens.info.english_only:
            notice(f"In no text, so check the spelling: {', '.join(absent)}", "warning")
        else:
            small(f"In no text, so they count by their meaning alone: {', '.join(absent)}")


def draft_from_keywords(name: str, corpus: Corpus) -> None:
    editor, results = st.columns([2, 3], gap="large")
    lens = None
    with editor, plain_errors():
        suggestions.offer_suggestions(corpus)
        offer_presets()
        lens = edit_lens()
    # This comes before the preview, which would start the download.
    if not state.recall("lens model", "").strip() and (language := multilingual_notice(corpus)):
        with results:
            notice(language)
    if lens is None:
        results.markdown(_ADVICE)
        return
    lens = for_corpus(lens, corpus)
    with results:
        show_preview(corpus, lens)
    with editor:
        offer_to_apply(name, corpus, lens, "lens.toml")
        warn_of_absent_keywords(corpus, lens)


def train(name: str, corpus: Corpus) -> None:
    editor, results = st.columns([2, 3], gap="large")
    with editor, plain_errors():
        lens_training.offer_training(corpus)
    with results, plain_errors():
        offer_trained(name, corpus, lens_training.trained_lens())


def open_file(name: str, corpus: Corpus) -> None:
    key = state.own_key("lens file")

    def edit_if_keywords() -> None:
        if (upload := st.session_state[key]) and not is_safetensors(upload.getvalue()):
            with suppress(InputError):  # The page then says what is wrong with the file.
                fill_editor(KeywordLens.from_file(sources.saved(upload)).info)
                state.keep("lens way", _KEYWORDS)

    editor, results = st.columns([2, 3], gap="large")
    upload = editor.file_uploader(
        "A lens file", type=["toml", "safetensors"], key=key, on_change=edit_if_keywords
    )
    with results, plain_errors():
        if upload is None:
            raise nothing_to_show("Choose a lens that you or a colleague saved.")
        with sources.opened(upload) as path:
            lens = Lens.load(path)
        offer_trained(name, corpus, lens)


def offer_trained(name: str, corpus: Corpus, lens: Lens) -> None:
    offer_to_apply(name, corpus, lens, "lens.safetensors")
    lens_training.show_lens(corpus, lens)


_WAYS = {_KEYWORDS: draft_from_keywords, _EXAMPLES: train, _FILE: open_file}

with frame("Lens", "Which aspects do you care about? Name them, and see at once what they find."):
    name, corpus = texts_at_hand()
    _WAYS[switch("Make the lens", list(_WAYS), **kept("lens way"))](name, corpus)
