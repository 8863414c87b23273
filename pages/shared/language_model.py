"""The part of the Topics page where a language model writes on a topic and scores sentences."""

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens._util.progress import Progress
from aspectlens.corpus.describe import headline
from aspectlens.features.language_model.model import LanguageModel, describe_model
from aspectlens.features.language_model.settings import PLAIN, SIZES, VARIANTS
from pages.shared import state, work
from pages.shared.downloads import download
from pages.shared.jobs import Jobs
from pages.shared.markup.language_model import generated_sentences, surprising_sentences
from pages.shared.widgets import kept, label, notice, small

_TRAININGS = Jobs()
_MOST_CHOICES = 200
_SENTENCES_SHOWN = 8
_SIZE_NAMES = {
    "small": "Small, for a CPU",
    "paper-small": "600 units, for a GPU",
    "paper-large": "2 × 900 units, for a GPU",
}


def show_language_model(study: Study, ids: list[str]) -> None:
    if work.follow(_TRAININGS.get(state.study_folder()), "language model"):
        small("You can use the other pages meanwhile.")
        return
    model = study.language_model
    if model is None:
        small(
            "A language model learns to predict your texts word by word, helped by their topics. "
            "It then writes example sentences for a topic, and shows which sentences of a text are "
            "most surprising. The small one takes a few minutes and downloads nothing."
        )
        _training_form(study)
        return

    for note in model.notes:
        notice(note, "warning")
    left, right = st.columns(2, gap="large")
    with left:
        _examples(study, model)
    with right:
        _surprises(study, ids)
    small(describe_model(model))
    with st.expander("Train it again", expanded=not study.language_model_is_current):
        _training_form(study)


def _training_form(study: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        variant = st.selectbox(
            "Helped by",
            [name for name in VARIANTS if name != PLAIN],
            format_func=lambda name: f"{VARIANTS[name].capitalize()} ({name.upper()})",
            **kept("language variant"),
        )
        size = st.selectbox(
            "Size", list(SIZES), format_func=_SIZE_NAMES.__getitem__, **kept("language size")
        )
        sentence_topics = st.checkbox(
            "Sentence topics",
            help="Also use the topics of the sentence so far. Training takes longer.",
            **kept("language sentence topics"),
        )

        def train(progress: Progress) -> None:
            study.train_language_model(
                variant=variant, sentence_topics=sentence_topics, size=size, progress=progress
            )

        if st.button("Train language model", type="primary"):
            _TRAININGS.start(state.study_folder(), train)
            st.rerun()


def _examples(study: Study, model: LanguageModel) -> None:
    label("Example sentences")
    if study.topics is None or not study.language_model_is_current:
        notice("The topics have changed since it was trained. Train it again to write on them.")
        return
    if model.settings["variant"] == PLAIN:
        notice("This model was trained without topics. Train it again to write on them.")
        return
    names = study.topics.names
    name = st.selectbox("Write about", names, **kept("language topic"))
    topic, examples = names.index(name), model.examples
    table, controls = st.container(), st.container(horizontal=True)
    rewrites = f"rewrites {model.settings} {topic}"
    if controls.button("Write others"):
        state.keep(rewrites, state.recall(rewrites, 0) + 1)
    examples = examples[examples["topic"] == topic]
    if seed := state.recall(rewrites):
        examples = pd.DataFrame({"topic": topic, "generated": model.write(topic, seed=seed)})
    with table:
        if examples.empty:
            notice("It finished no sentence on this topic. Try again, or train it on more texts.")
        else:
            st.html(generated_sentences(examples["generated"]))
    with controls:
        download("generated-sentences", table=lambda: examples, reach="whole study")


def _surprises(study: Study, ids: list[str]) -> None:
    label("Most surprising sentences")
    opened = state.recall("text")
    choices = list(dict.fromkeys([*([opened] if opened in ids else []), *ids[:_MOST_CHOICES]]))
    text_id = st.selectbox(
        "Of the text",
        choices,
        format_func=lambda id: f"{id}: {headline(study.record(id), 80)}",
        help=f"The open text and the first {_MOST_CHOICES}. Search in the sidebar for others.",
        key=state.own_key("language text"),
    )
    with st.spinner("Reading"):
        surprises = study.surprises(ids=[text_id])
    if surprises.empty:
        notice("This text has no sentence to weigh. Choose another.")
        return
    st.html(surprising_sentences(surprises.nlargest(_SENTENCES_SHOWN, "surprise")))
    small("Bits a word: each bit more is half as likely. The hardest word to predict is bold.")
    download("surprises", text_id, table=lambda: surprises, reach="one text")
