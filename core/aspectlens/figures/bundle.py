"""One export with all that a paper needs: figures, tables, RIS, methods and a report."""

import io
import time
import zipfile
from collections.abc import Iterable
from pathlib import Path

from aspectlens._util.progress import Progress, no_progress
from aspectlens.export.bundle import bundle_files
from aspectlens.export.folder import blocks_of, replace_bundle
from aspectlens.export.methods import describe_methods
from aspectlens.export.scope import ExportScope
from aspectlens.study import Study

__all__ = ["bundle_zip", "export_bundle", "methods_paragraph"]


def export_bundle(
    study: Study,
    folder: str | Path,
    *,
    ids: Iterable[str] | None = None,
    window: int = 5,
    progress: Progress = no_progress,
    selection: str = "",
) -> list[Path]:
    """Write the bundle for the corpus, or for the texts in `ids`, and return its files.

    It replaces an earlier bundle in the folder and touches no other file. If it fails, the
    folder is as it was. Maps that the study lacks are drawn first.
    `selection` says in words how `ids` were chosen, for every file to state.
    """
    scope = ExportScope.of(study, ids, window, progress, selection)
    return replace_bundle(Path(folder).expanduser(), bundle_files(scope))


def bundle_zip(
    study: Study,
    *,
    ids: Iterable[str] | None = None,
    window: int = 5,
    progress: Progress = no_progress,
    selection: str = "",
) -> bytes:
    """The files of `export_bundle` as a zip archive."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, content in bundle_files(ExportScope.of(study, ids, window, progress, selection)):
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.compress_type = packed.compression
            with packed.open(entry, "w", force_zip64=not isinstance(content, bytes)) as file:
                file.writelines(blocks_of(content))
    return archive.getvalue()


def methods_paragraph(
    study: Study, *, ids: Iterable[str] | None = None, window: int = 5, selection: str = ""
) -> str:
    """What was done, with counts, model and settings. It describes maps once they are drawn."""
    return describe_methods(ExportScope.of(study, ids, window, selection=selection))
