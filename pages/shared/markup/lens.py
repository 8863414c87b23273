"""The Lens page's HTML: what a draft covers, what it suggests, and how it reads."""

import json
import tomllib

from aspectlens.display.html import as_html, aspect_key, button
from aspectlens.features.highlights.shading import highlighted_html
from aspectlens.features.lens_preview import LensPreview
from aspectlens.lenses.catalog import presets
from aspectlens.store.view import CorrectedView

_KEYWORDS_OFFERED = 6
_TEXTS_SHOWN = 8
_TRAINED_PRESETS = {
    "pico": "population, intervention, outcome",
    "paper": "background, method, result",
}


def preset_label(name: str) -> str:
    """A preset with its aspects, which are found without loading a model."""
    path = presets()[name]
    if path.suffix != ".toml":
        return f"{name}: {_TRAINED_PRESETS[name]}"
    return f"{name}: {', '.join(tomllib.loads(path.read_text(encoding='utf-8'))['aspects'])}"


def suggestions(preview: LensPreview) -> str:
    """Each button's value is JSON: the aspect to add to, and the keywords to add."""
    sections = [
        f"{aspect_key(preview.view.lens.aspects, aspect)} "
        f'<span class="al-small">in {preview.texts_with[aspect]:.0%} of texts</span><br>'
        + "".join(_offer(aspect, [term]) for term in terms[:_KEYWORDS_OFFERED])
        for aspect, terms in preview.keywords.items()
    ]
    if preview.aspects:
        offers = (_offer(name, terms, f"{name}: ") for name, terms in preview.aspects.items())
        title = '<p class="al-label">Aspects that you could add</p>'
        sections.append(title + "".join(offers))
    return "".join(f'<div class="al-suggestions">{section}</div>' for section in sections)


def sample_texts(view: CorrectedView) -> str:
    return "".join(
        f'<div class="al-sample">{highlighted_html(view, text_id, window=1)}</div>'
        for text_id in view.ids[view.shown][:_TEXTS_SHOWN]
    )


def _offer(aspect: str, keywords: list[str], heading: str = "") -> str:
    return button(
        f"+ {as_html(heading + ', '.join(keywords))}", "add", json.dumps([aspect, keywords])
    )
