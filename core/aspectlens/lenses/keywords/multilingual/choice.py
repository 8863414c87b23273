"""Choose the multilingual model for texts that are not English, and tell the user so."""

import warnings
from collections.abc import Sequence

from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress
from aspectlens.models.pretrained import MINILM, MULTILINGUAL
from aspectlens.text.language import notable_share_not_english, texts_or_titles

ENGLISH_MODEL = "english"  # named as a lens's model, it keeps the default one for any texts
_KEEP_ENGLISH = f"To keep the English model, set the lens's model to “{ENGLISH_MODEL}”."


def language_notice(titles: Sequence[str], texts: Sequence[str]) -> str:
    """What to say before the multilingual model reads these records, or "" if they are English."""
    share = notable_share_not_english(texts_or_titles(titles, texts))
    if not share:
        return ""
    return (
        f"About {share:.0%} of the texts are clearly not in English, so all are read by the "
        f"multilingual model {MULTILINGUAL.name}. Its first use downloads 480 MB, and it is "
        f"slower. {_KEEP_ENGLISH}"
    )


def announce_and_fetch(notice: str, progress: Progress) -> None:
    """Give the notice, and only then download the model, unless it is here already."""
    warnings.warn(notice, stacklevel=3)
    progress("Getting the multilingual model", 0, 1)
    try:
        MULTILINGUAL.folder()
    except InputError as error:
        raise InputError(
            f"These texts need a multilingual model. {error} {_KEEP_ENGLISH}"
        ) from error


def model_in_use(named: str | None, is_multilingual: bool) -> str | None:
    """The model that reads, given the one that the lens names. None stands for the default."""
    if named is None and is_multilingual:
        return MULTILINGUAL.name
    return None if named == ENGLISH_MODEL else named


def revision_of(model: str | None, edition: int | None) -> str | None:
    """The revision that a lens's model is pinned to. Editions before 4 pinned only the default."""
    if model == MULTILINGUAL.name and (edition is None or edition >= 4):
        return MULTILINGUAL.revision
    return None if model else MINILM.revision
