"""Home: open a study, or bring files and choose a lens."""

import os
from pathlib import Path

import streamlit as st

from aspectlens import Corpus
from aspectlens.cli.dashboard import START_VARIABLE
from aspectlens.features.lens_preview import multilingual_notice
from aspectlens.features.suggestions import OTHER_LANGUAGES, obstacle
from aspectlens.lenses.catalog import presets
from aspectlens.models.device import best_device, device_label, fallback_note
from pages.shared import additions, sources, state, suggestions, uploads, work
from pages.shared.demos import offer_demos, open_demo
from pages.shared.frame import frame, plain_errors
from pages.shared.markup.lens import preset_label
from pages.shared.state import open_study
from pages.shared.study_list import show_studies
from pages.shared.widgets import asset, lasting, notice, small


def follow_command() -> None:
    """Go where the command pointed, on a tab's first visit."""
    start = os.environ.get(START_VARIABLE)
    if start and state.open_folder() is None:
        open_demo("trials") if start == "demo" else open_study(Path(start))


def show_report(corpus: Corpus) -> None:
    report = corpus.report
    counts = {
        "Records read": report.records,
        "Duplicates": report.duplicates,
        "Without text": report.without_text,
        "To analyse": report.analyzable,
    }
    for column, (name, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(name, f"{count:,}")
    additions.note_overlaps(corpus)
    with st.expander("The import report", expanded=bool(report.skipped or report.notes)):
        st.code(str(report), language=None, wrap_lines=True)


def warn_of_language(corpus: Corpus, preset: str) -> None:
    if not (language := multilingual_notice(corpus)):
        return
    if presets()[preset].suffix == ".toml":
        notice(f"{language} {OTHER_LANGUAGES}")
    else:
        advice = "A lens for reviews, or one with your own aspects, reads other languages."
        notice(f"Many texts are not in English, and {preset} reads English. {advice}", "warning")


def open_with_files(folder: Path, praise_and_blame: bool | None = None) -> None:
    uploads.hand_over(folder)
    open_study(folder, praise_and_blame)


def show_waiting() -> None:
    if waiting := state.waiting_texts():
        with st.container(horizontal=True, vertical_alignment="center"):
            notice(f"The texts of “{waiting[0]}” are waiting for a lens.")
            if st.button("Name their aspects"):
                state.go_to("lens")


def offer_analysis(corpus: Corpus, first_file: Path) -> None:
    lenses, empty = list(presets()), not corpus.report.analyzable
    reviews = not {"rating", "question"}.isdisjoint(corpus.table.columns)
    with st.container(horizontal=True):
        name = st.text_input(
            "Name of the study",
            first_file.name.partition(".")[0],
            width=200,
            **lasting(f"name {first_file}"),
        )
        lens = st.selectbox(
            "Lens",
            lenses,
            lenses.index("product" if reviews else "pico"),
            format_func=preset_label,
            help="A lens is a set of aspects to find. pico is for trial abstracts and paper for "
            "abstracts of any field. The others are for reviews, and find praise and blame too.",
            **lasting(f"lens {first_file} {reviews}"),
        )
    warn_of_language(corpus, lens)
    no_suggestions = obstacle(corpus)
    advised = reviews and not no_suggestions
    with st.container(horizontal=True):
        if st.button("Analyse", type="secondary" if advised else "primary", disabled=empty):
            open_with_files(work.start_study(name, corpus, lens), presets()[lens].suffix == ".toml")
        if st.button(
            "Analyse with suggested aspects",
            type="primary" if advised else "secondary",
            icon=suggestions.ICON,
            disabled=bool(no_suggestions),
            help=no_suggestions or "Makes a lens of what the writers of these texts judge most.",
        ):
            open_with_files(suggestions.start_suggested_study(name, corpus), praise_and_blame=True)
        if st.button("Name my own aspects", icon=":material/tune:", disabled=empty):
            state.set_waiting_texts((name, corpus))
            uploads.hand_over()
            state.go_to("lens")


with frame("Home", "Name the aspects you care about once, and see them in every text."):
    follow_command()
    with st.container():
        if current := state.open_folder():
            work.show_analysis(current)
            additions.show_latest(current)
    new, existing = st.columns([2, 1], gap="large")
    with existing:
        st.subheader("Try a demo", anchor=False)
        small("Its texts are fictional and model-written.")
        offer_demos()
        st.subheader("Your studies", anchor=False)
        show_studies()
    with new, plain_errors():
        st.subheader("Bring your texts", anchor=False)
        with st.container():
            show_waiting()
            adding = additions.show_request()
        if files := sources.gather_files():
            outcome = st.container()
            options = sources.choose_options(files)
            with outcome, plain_errors():
                corpus = sources.read_files(files, options)
                show_report(corpus)
                if not adding:
                    offer_analysis(corpus, files[0])
                if grown := additions.offer_adding(corpus):
                    open_with_files(grown)
        elif not adding:
            st.html(asset("welcome.html"))
    # Last, because asking may load PyTorch: the page is usable meanwhile.
    with st.sidebar, st.container(key="study"):
        small(f"Models run on this computer's {device_label(best_device())}. Texts never leave it.")
        if fallback_note():
            small(fallback_note())
