"""What exactly do people complain about, and what do they praise?"""

import pandas as pd
import streamlit as st

from aspectlens import Study
from aspectlens.display.html import as_html
from aspectlens.display.prose import counted
from aspectlens.features.themes import theme_clauses
from aspectlens.features.themes.clauses import complaint_of
from aspectlens.features.themes.stored import finds_themes
from aspectlens.study import view_of
from pages.shared import state, work
from pages.shared.downloads import download
from pages.shared.filters import filtered_ids, select
from pages.shared.frame import frame, nothing_to_show, require_study
from pages.shared.markup.themes import NO_ASPECT, aspect_label, clause_list, share, theme_table
from pages.shared.paging import page_of
from pages.shared.quotes import open_quote
from pages.shared.theme_editor import edit_menu
from pages.shared.theme_trends import ThemeTrends
from pages.shared.themes import ensure_themes
from pages.shared.widgets import clickable, kept, optional_choice, small, switch

_THEMES_AT_FIRST = 30
_CLAUSES_A_PAGE = 100
_OPEN = "open theme"


def open_here(_: str, name: str | None) -> None:
    state.keep(_OPEN, name)


def show_themes(study: Study, counts: pd.DataFrame, ids: list[str]) -> None:
    sentiments = list(study.lens.sentiments)
    sentiments.insert(0, sentiments.pop(complaint_of(study.lens) or 0))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sentiment = switch("Sentiment", sentiments, **kept("theme sentiment"))
        choices = [*study.aspects, NO_ASPECT]
        aspect = optional_choice("About", choices, "Everything", "theme aspect", width=260)
        own = counts[counts["sentiment"] == sentiment]
        if aspect is not None:
            own = own[own["aspect"] == (aspect if aspect in study.aspects else "")]
        st.space("stretch")
        edit_menu(study, own["theme"].tolist())
        download("themes", sentiment, aspect, table=lambda: own)
    if own.empty:
        raise nothing_to_show(
            "These texts have no such theme. One needs at least three texts that make the same "
            "point. Loosen the filters, or read the clauses on the Matrix page."
        )
    small(
        f"{counted(len(own), 'theme')} in {counted(len(ids), 'text')}. Click one for all its "
        "clauses. Loose wording stays ungrouped, so a count may be too low."
    )
    trends = ThemeTrends(study, ids)
    specific, general = own[~own["general"]], own[own["general"]]
    shown = specific if state.recall("all themes") else specific.head(_THEMES_AT_FIRST)
    if len(shown):
        clickable(
            theme_table(study, shown, len(ids), trends.cells(shown)),
            key="themes",
            on_click=open_here,
        )
    if len(shown) < len(specific):
        st.button(f"Show all {len(specific):,}", on_click=state.keep, args=("all themes", True))
    if len(general):
        with st.expander(f"Verdicts that give no reason ({len(general):,})", specific.empty):
            clickable(
                theme_table(study, general, len(ids), trends.cells(general)),
                key="verdicts",
                on_click=open_here,
            )


def show_theme(study: Study, theme: pd.Series, ids: list[str]) -> None:
    name = theme["theme"]
    clauses = theme_clauses(view_of(study), name, ids)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("All themes", icon=":material/undo:", on_click=open_here, args=("", None))
        st.space("stretch")
        if st.button("Read these texts"):
            select(clauses["id"].unique().tolist(), f"the theme “{name}”")
            state.read_text(clauses["id"].iloc[0])
        edit_menu(study, [name], [name], on_rename=lambda new: state.keep(_OPEN, new))
        download("theme-clauses", name, table=lambda: clauses)
    st.html(
        f'<h2 class="al-theme-name" dir="auto">{as_html(name)}</h2><p class="al-small">'
        f"{aspect_label(study, theme['aspect'])} · {as_html(theme['sentiment'])} · "
        f"{counted(len(clauses), 'clause')} in {counted(theme['texts'], 'text')}, "
        f"{share(theme['texts'], len(ids))} of {len(ids):,}. The most typical come first.</p>"
    )
    ThemeTrends(study, ids).show(name)
    page = clauses.iloc[page_of("Clauses", len(clauses), _CLAUSES_A_PAGE, name)]
    action, position = clickable(clause_list(study, page), key="theme-clauses")
    if action:
        text_id, field, start, end, _ = clauses.iloc[int(position)]
        open_quote(text_id, field, start, end, back="themes")


with frame("Themes", "What exactly do people complain about, and what do they praise?"):
    study = require_study()
    if not finds_themes(view_of(study)):
        raise nothing_to_show(
            "Themes group complaints and praise, which this lens does not find. Analyse the texts "
            "with a keyword lens that has sentiments."
        )
    ids = filtered_ids(study)
    if not ensure_themes(study):
        running = work.ANALYSES.is_running(state.study_folder())
        raise nothing_to_show(
            "Themes are found once the analysis has finished." if running else None
        )
    counts = study.theme_counts(ids=ids)
    if request := state.recall("theme request"):
        state.keep("theme request", None)
        state.keep(_OPEN, request[0])
    opened = counts[counts["theme"] == state.recall(_OPEN, "")]
    if opened.empty:
        show_themes(study, counts, ids)
    else:
        show_theme(study, opened.iloc[0], ids)
