"""Make a bundle's files one by one, for a folder or an archive."""

import warnings
from collections.abc import Iterator

from aspectlens._util.errors import InputError
from aspectlens.corpus import ORIGINAL_FIELDS
from aspectlens.display.canvas import FORMATS, render
from aspectlens.display.coverage import stating
from aspectlens.export import table_one
from aspectlens.export.csv import csv_blocks
from aspectlens.export.figures import FIGURES, ExportFigure
from aspectlens.export.folder import Content
from aspectlens.export.methods import describe_methods
from aspectlens.export.report import report_html
from aspectlens.export.ris import to_ris
from aspectlens.export.scope import ExportScope
from aspectlens.export.tables import TABLES, UNFILTERED
from aspectlens.export.xlsx import xlsx_blocks
from aspectlens.features.screening import marks_by_id
from aspectlens.study import view_of

File = tuple[str, Content]  # a path within the bundle, and its content

_RESULTS = "Working out the results"
_FIGURES = "Drawing the figures"
_TABLES = "Writing the tables"
_REFERENCES = "Writing the references"


def bundle_files(scope: ExportScope) -> Iterator[File]:
    progress = scope.progress
    _draw_maps(scope)
    progress(_RESULTS, 0, len(FIGURES) + 1)
    methods = describe_methods(scope, umap_failed=not scope.study.has_maps)
    yield "methods.txt", _encoded(methods + "\n")
    if scope.overview is not None:
        yield "brief.pdf", scope.overview.to_pdf()

    figure_specs: list[ExportFigure] = []
    for done, make in enumerate(FIGURES, start=1):
        progress(_RESULTS, done, len(FIGURES) + 1)
        with stating(scope.coverage):  # The pages leave room for the statement.
            figure_specs += make(scope)
    pictures = []
    for done, figure_spec in enumerate(figure_specs):
        progress(_FIGURES, done, len(figure_specs))
        with stating(scope.coverage.reaching(figure_spec.reach)):
            figure = figure_spec.draw()
        rendered = {format: render(figure, format) for format in FORMATS}
        pictures.append((figure_spec.title, rendered["png"]))
        for format, content in rendered.items():
            yield f"figures/{figure_spec.name}.{format}", content
    progress(_FIGURES, len(figure_specs), len(figure_specs))

    yield from _tables(scope)
    if scope.table_one:
        yield "table-1.xlsx", table_one.xlsx(scope.table_one, scope.coverage)
        yield "table-1.docx", table_one.docx(scope.table_one, scope.coverage)
    if ORIGINAL_FIELDS in scope.records and (scope.records[ORIGINAL_FIELDS] != "").any():
        yield "records.ris", _ris_blocks(scope)
    yield "report.html", report_html(scope, methods, pictures)
    if scope.notes:
        yield "notes.txt", _encoded("".join(f"{note}\n" for note in scope.notes))


def _draw_maps(scope: ExportScope) -> None:
    if scope.study.has_maps:
        return
    try:
        scope.study.draw_maps(progress=scope.progress)
    except InputError as error:
        note = f"The maps and their coordinates are PCA previews. {error}"
        scope.notes.append(note)
        warnings.warn(note, stacklevel=2)


def _tables(scope: ExportScope) -> Iterator[File]:
    tables = {}
    for done, (name, make) in enumerate(TABLES.items()):
        scope.progress(_TABLES, done, len(TABLES))
        if (table := make(scope)) is not None:
            coverage = scope.coverage.reaching("whole study" if name in UNFILTERED else "filtered")
            tables[name] = coverage.stated_in(table)
            yield f"tables/{name}.csv", csv_blocks(tables[name])
    yield "tables.xlsx", xlsx_blocks(tables, scope.progress)


def _ris_blocks(scope: ExportScope) -> Iterator[bytes]:
    marks = marks_by_id(view_of(scope.study))
    for records, phrases in scope.in_blocks(_REFERENCES):
        keywords = {
            text_id: [f"{aspect}: {phrase}" for aspect in found for phrase in found[aspect]]
            for text_id, found in phrases.items()
        }
        yield _encoded(to_ris(records, keywords, marks=marks))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
