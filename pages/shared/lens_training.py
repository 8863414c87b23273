"""The Lens page's trained lenses: train one from examples, or open its file."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

from aspectlens import Corpus, Lens, Study
from aspectlens.display.html import aspect_key
from aspectlens.features.columns import chosen_types
from aspectlens.features.lens_preview import sample_of
from aspectlens.features.lens_training import TrainingReport, plots, tables, train_lens
from aspectlens.study import analyze, view_of
from pages.shared import state, uploads, work
from pages.shared.downloads import download
from pages.shared.frame import nothing_to_show
from pages.shared.jobs import Jobs
from pages.shared.markup.lens import sample_texts
from pages.shared.widgets import kept, label, notice, small

_TRAININGS = Jobs()
_OWN_COLUMNS = "Columns of these texts"
_SOURCES = {
    "ratings": ("Ratings or groups", "A column for each aspect, of numbers or of names."),
    "groups": ("Numbered groups", "A column for each aspect. Its numbers are only names."),
    "triplets": ("Triplets", "The columns aspect, text, similar and different."),
    "summaries": ("Summaries", "The column group, and a column of summaries for each aspect."),
    "spans": ("Spans", "JSON Lines or a spaCy DocBin with labelled spans."),
}


def offer_training(corpus: Corpus, study: Study | None) -> None:
    origins = [_OWN_COLUMNS, "Another file"]
    if st.radio("Learn from", origins, horizontal=True, **kept("examples")) == _OWN_COLUMNS:
        labels = tables.own_labels(corpus, {} if study is None else chosen_types(view_of(study)))
        table = corpus.table[["title", "text"]].join(pd.DataFrame(labels))
        source, text = "ratings", None
        if not (offered := list(labels)):
            raise nothing_to_show("These texts have no column of ratings or groups. Bring a file.")
    else:
        table, source, text = _ask_for_file()
        offered = list(table.columns)
    aspects = None
    if source not in ("triplets", "spans"):
        aspects = st.multiselect(
            "Aspects", offered, placeholder="A column for each", **kept("trained aspects")
        )
    with st.expander("Name and seed"):
        name = st.text_input("Name of the lens", placeholder="trained", **kept("trained name"))
        seed = st.number_input("Seed", 0, help="The same seed gives the same lens.", **kept("seed"))
    if st.button(
        "Train", type="primary", disabled=aspects == [] or _TRAININGS.is_running(_owner())
    ):
        options = {"source": source, "text": text, "name": name.strip() or "trained", "seed": seed}
        train = partial(train_lens, table, aspects, **options)
        _TRAININGS.start(_owner(), lambda progress: train(progress=progress))
        st.rerun()


def _ask_for_file() -> tuple[pd.DataFrame, str, str | None]:
    source = st.selectbox(
        "It holds", _SOURCES, format_func=lambda key: _SOURCES[key][0], **kept("example kind")
    )
    small(_SOURCES[source][1])
    if (upload := st.file_uploader("A file of examples")) is None:
        raise nothing_to_show()
    table = _read(uploads.saved(upload), source)
    if source == "spans":
        return table, source, None
    return table, source, st.selectbox("Text", table.columns, None, placeholder="Guess the column")


@st.cache_resource(max_entries=2, ttl="1h", show_spinner="Reading the file")
def _read(path: Path, source: str) -> pd.DataFrame:
    return tables.as_frame(path, source)


def _owner() -> Path:
    """A training belongs to the open study, or to this tab's files that wait for a lens."""
    return uploads.scratch() if state.waiting_texts() else state.study_folder()


def trained_lens() -> Lens:
    """The latest training's result. Until there is one, the page ends here."""
    job = _TRAININGS.get(_owner())
    if work.follow(job, "training"):
        small("This takes a few minutes at most. You can use the other pages meanwhile.")
        raise nothing_to_show()
    if job is not None and job.error:
        raise nothing_to_show()
    if job is None or not isinstance(job.result, Lens):
        raise nothing_to_show(
            "Have you ratings, groups or marked passages already? A lens can learn from them "
            "which words speak of each aspect, and which texts are alike in it. Choose what to "
            "learn from, and press Train. A thousand texts or more make a useful lens."
        )
    return job.result


def show_lens(corpus: Corpus, lens: Lens) -> None:
    for note in lens.info.notes:
        notice(note, "warning")
    if report := TrainingReport.of(lens.info):
        label("How well it tells the aspects apart")
        small(report.cross_auc_meaning)
        st.html(plots.cross_auc_table(report))
        scores = report.cross_auc.reset_index(names="row")
        download("cross-auc", lens.info.name, table=scores.copy, reach=None)
        label("How the training went")
        small(report.summary)
        st.plotly_chart(plots.live_losses(report), config={"displayModeBar": False})
        draw = partial(plots.losses_figure, report)
        download("loss", lens.info.name, figure=draw, table=report.losses.copy, reach=None)
    label("How it reads these texts")
    st.html(_samples(sample_of(corpus), lens.info.fingerprint, lens))


@st.cache_resource(max_entries=8, show_spinner="Trying the lens on a sample")
def _samples(sample: pd.DataFrame, fingerprint: str, _lens: Lens) -> str:
    study = analyze(sample, _lens)
    legend = " ".join(aspect_key(study.aspects, aspect) for aspect in study.aspects)
    return legend + sample_texts(view_of(study))
