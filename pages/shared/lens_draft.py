"""The keyword lens that is being written on the Lens page. Nothing else changes its form.

Each study has a draft of its own, and so have the texts that wait for a lens.
"""

from typing import Any, NamedTuple, Self

import streamlit as st

from aspectlens import Corpus, Lens, Study
from aspectlens.features.suggestions import lacking, reads_as_abstracts
from aspectlens.lenses.keywords.definition import USUAL_SENTIMENTS, format_keywords, parse_keywords
from aspectlens.lenses.protocol import LensInfo
from aspectlens.study import view_of
from pages.shared import drafts, state
from pages.shared.widgets import label, lasting, notice, small

WAY, FROM_KEYWORDS = "lens way", "From keywords"


class Draft(NamedTuple):
    """The form's fields, as they are typed."""

    aspects: str = ""
    sentiments: str = ""
    name: str = ""
    model: str = ""

    @classmethod
    def of(cls, lens: LensInfo) -> Self:
        """A lens that was not made from keywords leaves the form empty."""
        if not lens.has_opinions:
            return cls()
        return cls(
            format_keywords(lens.settings["keywords"]),
            format_keywords(lens.settings["sentiment_keywords"]),
            lens.name,
            "" if lens.english_only else lens.model,
        )

    def lens(self) -> Lens:
        return Lens.from_keywords(
            parse_keywords(self.aspects),
            parse_keywords(self.sentiments) or None,
            name=self.name.strip() or "keywords",
            model=self.model.strip() or None,
        )


def current() -> Draft:
    return Draft(*(_recall(name, "") for name in Draft._fields))


def field(name: str) -> dict[str, Any]:
    """The arguments that tie a widget to one of the draft's fields."""
    return lasting(_key(name))


def begin(corpus: Corpus, study: Study | None) -> None:
    """Fill the form on the first visit, and follow a change of the study's lens.

    What the user has typed and not applied stays.
    """
    own = Draft() if study is None else Draft.of(study.lens)
    if own == _recall("of the study"):
        return
    _keep("of the study", own)
    if current() == _recall("applied") or not _is_typed():
        if not (own.aspects or reads_as_abstracts(corpus)):
            own = own._replace(sentiments=format_keywords(USUAL_SENTIMENTS))
        _fill(own)


def note_applied() -> None:
    _keep("applied", current())


def set_aspects(aspects: str) -> None:
    _keep("aspects", aspects)


def propose(source: str, draft: Draft, *, as_addition: bool = False) -> None:
    """Show this in the form. If the user has typed there, they are asked first.

    An addition is asked about whenever the form holds any aspects.
    """
    if state.recall(WAY) != FROM_KEYWORDS:
        state.keep(WAY, FROM_KEYWORDS)
    if _is_typed() or (as_addition and current().aspects.strip()):
        _keep("proposal", (source, draft))
    else:
        _fill(draft)


def propose_topics(study: Study, keywords: dict[str, list[str]]) -> None:
    """The topics get the sentiments of the study's lens, so those of trials get none."""
    state.set_waiting_texts(None)
    begin(view_of(study).state.spec.corpus, study)
    model = "" if study.lens.english_only else study.lens.model
    sentiments = Draft.of(study.lens).sentiments
    propose("The chosen topics", Draft(format_keywords(keywords), sentiments, "topics", model))


def ask_about_proposal() -> None:
    if (proposal := _recall("proposal")) is None:
        return
    source, draft = proposal
    with st.container(border=True, key="proposal"):
        label(source)
        with st.container(gap=None):
            for line in draft.aspects.splitlines():
                small(line)
        with st.container(horizontal=True):
            st.button("Add to my draft", on_click=_add, args=(draft,))
            st.button("Replace my draft", on_click=_replace, args=(draft,))
            st.button("Dismiss", on_click=_keep, args=("proposal", None), type="tertiary")


def show_standing(study: Study | None) -> None:
    """Say whether the form holds the study's lens or a draft, and offer the other."""
    draft = current()
    with st.container(horizontal=True, vertical_alignment="center"):
        if study is not None:
            own, name = Draft.of(study.lens), study.lens.name
            if own.aspects and draft == own:
                small(f"This is the study's lens, {name}. Changes are a draft until you apply it.")
            elif own.aspects or draft.aspects.strip():
                notice(f"This is a draft. Until you apply it, the study keeps its lens, {name}.")
                title = "Return to the study's lens" if own.aspects else "Discard the draft"
                blank = Draft(sentiments=_recall("start", own).sentiments)
                st.button(title, on_click=_replace, args=(own if own.aspects else blank,))
            else:
                small(f"The study's lens, {name}, finds {', '.join(study.aspects)}.")
        if (replaced := _recall("replaced")) is not None and not _is_typed():
            st.button("Bring back my draft", on_click=_bring_back, args=(replaced,))


def _is_typed() -> bool:
    """Whether the form holds anything that the user could not get back by choosing it again."""
    draft, start = current(), _recall("start", Draft())
    has_own_sentiments = draft.sentiments.strip() and draft.sentiments != start.sentiments
    return bool((draft.aspects.strip() and draft != start) or has_own_sentiments)


def _fill(draft: Draft) -> None:
    _write(draft)
    _keep("start", draft)
    _keep("proposal", None)


def _replace(draft: Draft) -> None:
    if _is_typed():
        _keep("replaced", current())
    _fill(draft)


def _bring_back(draft: Draft) -> None:
    _write(draft)
    _keep("replaced", None)


def _add(draft: Draft) -> None:
    typed = current().aspects
    added = format_keywords(lacking(parse_keywords(draft.aspects), typed))
    set_aspects(f"{typed.rstrip()}\n{added}".strip())
    _keep("proposal", None)


def _write(draft: Draft) -> None:
    for name, typed in draft._asdict().items():
        _keep(name, typed)


def _key(name: str) -> str:
    return f"first lens {name}" if state.waiting_texts() else state.own_key(f"draft {name}")


def _recall(name: str, default: Any = None) -> Any:
    return st.session_state.get(_key(name), default)


def _keep(name: str, value: object) -> None:
    st.session_state[_key(name)] = value
    drafts.protect(_key(name))
