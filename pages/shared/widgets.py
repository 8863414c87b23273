"""Small pieces of a page. Streamlit reads labels as Markdown, so users' text goes through here."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import streamlit as st

from aspectlens.display.html import as_html
from pages.shared import drafts, state

ASSETS = Path(__file__).resolve().parents[2] / "assets"


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def use_stylesheet(name: str, more: str = "") -> None:
    st.html(f"<style>{asset(name)}{more}</style>")


def component(name: str, html: str, css: str | None = None) -> Callable[..., Any]:
    """Register a component whose script is assets/NAME.js. It shares the page's styles."""
    script = asset(f"{name}.js")
    return st.components.v2.component(name, html=html, css=css, js=script, isolate_styles=False)


def kept(name: str) -> dict[str, Any]:
    """The arguments that make a widget keep its value, for this study, from page to page."""
    return {"key": state.own_key(name), "persist_state": "session"}


def lasting(key: str) -> dict[str, Any]:
    """The arguments that make a widget keep its value from page to page, and across a reload."""
    drafts.protect(key)
    return {"key": key, "persist_state": "session"}


def optional_choice(
    title: str, choices: Iterable[str], blank: str, name: str, **more: Any
) -> str | None:
    """A select box that is `kept` under `name`. Left empty, it shows `blank` and returns None."""
    return st.selectbox(title, choices, index=None, placeholder=blank, **kept(name), **more)


def notice(text: str, kind: Literal["info", "warning", "error"] = "info") -> None:
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="al-notice {kind}" role="{role}">{as_html(text)}</div>')


def label(text: str) -> None:
    st.html(f'<p class="al-label">{as_html(text)}</p>')


def small(text: str) -> None:
    st.html(f'<p class="al-small">{as_html(text)}</p>')


def clickable(
    html: str, *, key: str, on_click: Callable[[str, str], None] | None = None
) -> tuple[str, str]:
    """Show escaped HTML. Returns the action and value of a button just clicked, or two blanks.

    `on_click` gets them before the page is drawn, so it can change what stands above the HTML.
    """

    def report() -> None:
        if on_click and (clicked := st.session_state[key].get("clicked")):
            on_click(*clicked)

    mount = component("actions", '<div class="al-actions"></div>')
    action, value = mount(data=html, key=key, on_clicked_change=report).clicked or ("", "")
    return action, value


def scroll_to(key: str) -> None:
    """Bring what a click has opened into sight. The count makes each script a new one."""
    state.keep("scrolls", count := state.recall("scrolls", 0) + 1)
    scroll = f"document.querySelector('.st-key-{key}')?.scrollIntoView({{block: 'nearest'}})"
    st.html(
        f"<script>/* {count} */ setTimeout(() => {scroll}, 300)</script>",
        unsafe_allow_javascript=True,
    )


def switch(name: str, choices: Sequence[str], **options: Any) -> str:
    """A row of views of which one is shown, at first the first."""
    chosen = st.segmented_control(
        name, choices, default=choices[0], required=True, label_visibility="collapsed", **options
    )
    return str(chosen)


def save_button(title: str, save: Callable[[Path], None], file_name: str, **options: Any) -> None:
    """Offer the file that `save` writes."""

    def content() -> bytes:
        with TemporaryDirectory() as folder:
            save(Path(folder) / file_name)
            return (Path(folder) / file_name).read_bytes()

    st.download_button(title, content, file_name, on_click="ignore", **options)
