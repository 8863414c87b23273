"""The corpus, and the columns that it reserves."""

from dataclasses import dataclass

import pandas as pd

from aspectlens.corpus.report import ImportReport

ORIGINAL_FIELDS = "original_fields"
CORE_COLUMNS = ("id", "title", "text", "duplicate_of")
CITATION_COLUMNS = ("year", "authors", "journal", "doi", "pmid", "keywords", "publication_type")
REVIEW_COLUMNS = ("rating", "date", "reviewer", "item")
RESERVED_COLUMNS = (*CORE_COLUMNS, "source", *CITATION_COLUMNS, *REVIEW_COLUMNS, ORIGINAL_FIELDS)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Every record in file order, with the report of how it was read."""

    table: pd.DataFrame
    report: ImportReport

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return f"Corpus({len(self):,} records, {self.report.analyzable:,} to analyse)"

    def _repr_html_(self) -> str:
        from aspectlens.figures.notebook import corpus_html

        return corpus_html(self)
