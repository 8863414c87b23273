"""The parts of the filter as chips."""

from collections.abc import Iterable

from aspectlens.display.html import as_html, button


def chips(parts: Iterable[str]) -> str:
    """A click on a chip reports the action "remove" with the part's words."""
    buttons = "".join(
        button(
            f'<span dir="auto">{as_html(words)}</span><b role="img" aria-label="Remove">✕</b>',
            "remove",
            words,
            "al-button al-filter-chip",
        )
        for words in parts
    )
    nothing = '<p class="al-small">No search, filter or selection</p>'
    return f'<div class="al-filter-chips">{buttons or nothing}</div>'
