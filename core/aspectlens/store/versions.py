"""A study's versions: its records as each lens that was applied to them has read them.

The manifest describes the present version, and lists the others' manifests. All share one log, so
a decision that is made in one version holds in every other.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from aspectlens._util.errors import InputError
from aspectlens.lenses.protocol import LensInfo
from aspectlens.store.folder import REPLACEMENT, Manifest, read_manifest
from aspectlens.store.manifest import expecting_format

VERSION, OTHER_VERSIONS = "version", "other_versions"
_OF_THE_STUDY = ("format", "format_version", "name", REPLACEMENT, OTHER_VERSIONS)
# These results come from the texts alone. The others are computed again for each lens.
_OF_THE_TEXTS = ("topics", "language-model", "connectives", "stories")


@dataclass(frozen=True)
class Version:
    """One version of a study. The first has no date."""

    number: int
    lens: LensInfo
    made: datetime | None
    is_present: bool

    @property
    def summary(self) -> str:
        made = "" if self.made is None else f" · {self.made.astimezone():%d %b %Y, %H:%M}"
        return f"{self.lens.name} lens · {', '.join(self.lens.aspects)}{made}"


def versions(folder: Path) -> list[Version]:
    """Every version, the first one first. This does not open the study."""
    manifest = read_manifest(folder)
    with expecting_format(folder):
        return [
            Version(
                number_of(one),
                LensInfo(**one["lens"]),
                datetime.fromisoformat(one[VERSION]["made"]) if VERSION in one else None,
                is_present=one is manifest,
            )
            for one in sorted(all_versions(manifest), key=number_of)
        ]


def all_versions(manifest: Manifest) -> list[Manifest]:
    return [manifest, *manifest.get(OTHER_VERSIONS, [])]


def number_of(manifest: Manifest) -> int:
    return int(manifest[VERSION]["number"]) if VERSION in manifest else 1


def next_version(manifest: Manifest, aspects: list[str]) -> Manifest:
    """What the version after this one starts with, if its lens has these aspects."""
    number = 1 + max(map(number_of, all_versions(manifest)))
    return {
        VERSION: {"number": number, "made": datetime.now(UTC).isoformat(timespec="seconds")},
        OTHER_VERSIONS: list(map(_own_part, all_versions(manifest))),
        "attachments": _passed_on(manifest, aspects),
    }


def with_present(manifest: Manifest, number: int) -> Manifest:
    """The manifest with another version as the present one, which may lack the latest records."""
    chosen = _other_version(manifest, number)
    others = [_own_part(one) for one in all_versions(manifest) if one is not chosen]
    attachments = _passed_on(manifest, chosen["lens"]["aspects"]) | chosen["attachments"]
    return {**chosen, "name": manifest["name"], OTHER_VERSIONS: others, "attachments": attachments}


def without_version(manifest: Manifest, number: int) -> Manifest:
    chosen = _other_version(manifest, number)
    # An unfinished version lists the others too, and would keep this one's files.
    kept = {key: value for key, value in manifest.items() if key != REPLACEMENT}
    return kept | {OTHER_VERSIONS: [one for one in manifest[OTHER_VERSIONS] if one is not chosen]}


def _other_version(manifest: Manifest, number: int) -> Manifest:
    present, *others = all_versions(manifest)
    if number == number_of(present):
        raise InputError(f"Version {number} is the present one. Choose another.")
    if (chosen := next((one for one in others if number_of(one) == number), None)) is None:
        known = ", ".join(map(str, sorted(map(number_of, all_versions(manifest)))))
        raise InputError(f"The study has no version {number}. It has: {known}.")
    return chosen


def _own_part(manifest: Manifest) -> Manifest:
    return {key: value for key, value in manifest.items() if key not in _OF_THE_STUDY}


def _passed_on(manifest: Manifest, aspects: list[str]) -> Manifest:
    """Topics may be of one aspect's passages, and then need a lens with that aspect."""
    return {
        name: stored
        for name, stored in manifest["attachments"].items()
        if name in _OF_THE_TEXTS and stored["settings"].get("aspect") in (None, *aspects)
    }
