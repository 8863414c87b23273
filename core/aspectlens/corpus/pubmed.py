"""Search PubMed and save the records in its tagged format."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from aspectlens.corpus.eutils import BadReply, Client
from aspectlens.corpus.formats.tagged import UNDELIVERED
from aspectlens.errors import InputError
from aspectlens.files import writing_atomically

# ESearch lists no more than this for one query, however it is paged.
_WINDOW = 9_999
_BATCH = 200
_MOST_RECORDS = 100_000
_EARLIEST = date(1700, 1, 1)


@dataclass(frozen=True)
class _Hits:
    count: int
    pmids: list[str]


def search_pubmed(
    query: str,
    out: Path,
    *,
    email: str | None = None,
    api_key: str | None = None,
    limit: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Path:
    """Write the records that match `query` to `out`, whole or not at all.

    `limit` keeps the most recently added. `progress` is told how many records of how many are done.
    """
    if not query.strip():
        raise InputError("The query is empty. Type one, such as: asthma AND budesonide.")
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}. Leave it out to get all.")
    out = Path(out)
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file, such as pubmed.nbib.")
    client = Client(email, api_key)
    with writing_atomically(out) as file:
        _download(client, _find_pmids(client, query, limit), file, progress)
    return out


def _find_pmids(client: Client, query: str, limit: int | None) -> list[str]:
    hits = _search(client, query, min(limit or _WINDOW, _WINDOW))
    wanted = min(hits.count, limit or hits.count)
    if not wanted:
        raise InputError(f"PubMed has no records for: {query}. Check its spelling, or widen it.")
    if wanted > _MOST_RECORDS:
        raise InputError(
            f"PubMed has {hits.count:,} records for this query, and the limit is "
            f"{_MOST_RECORDS:,}. Narrow the query, or set a lower limit."
        )
    if wanted <= _WINDOW:
        return hits.pmids
    sliced = _by_date(client, query, _EARLIEST, date.today() + timedelta(days=366))
    pmids = list(dict.fromkeys(islice(sliced, wanted)))
    if len(pmids) < wanted:
        raise InputError(
            f"PubMed counts {wanted:,} records but listed only {len(pmids):,}, as happens while "
            "it is being updated. Try again, or split the query by year."
        )
    return pmids


def _by_date(client: Client, query: str, first: date, last: date) -> Iterator[str]:
    """Halve the span of entry dates, of which a record has only one, until each part fits."""
    span = {
        "datetype": "edat",
        "mindate": first.isoformat().replace("-", "/"),
        "maxdate": last.isoformat().replace("-", "/"),
    }
    hits = _search(client, query, _WINDOW, **span)
    if hits.count <= _WINDOW:
        yield from hits.pmids
    elif first == last:
        raise InputError(
            f"{hits.count:,} of the records entered PubMed on {first}, more than it lists at once. "
            "Split the query, for example by publication year."
        )
    else:
        middle = first + (last - first) // 2
        yield from _by_date(client, query, middle + timedelta(days=1), last)
        yield from _by_date(client, query, first, middle)


def _search(client: Client, query: str, most: int, **span: str) -> _Hits:
    parameters = {"term": query, "retmode": "json", "retmax": str(most), **span}
    hits = client.call("esearch", parameters, _parse_hits)
    while len(hits.pmids) < min(hits.count, most):
        done = len(hits.pmids)
        page = {"retstart": str(done), "retmax": str(most - done)}
        more = client.call("esearch", parameters | page, _parse_hits)
        if more.count != hits.count:
            raise InputError("PubMed's results changed during the search. Try again.")
        hits.pmids.extend(more.pmids)
    return hits


def _parse_hits(reply: str) -> _Hits:
    try:
        # Error messages come with raw line breaks, which JSON forbids.
        answer = json.loads(reply, strict=False)
        result = answer.get("esearchresult", {})
        if error := answer.get("error") or result.get("ERROR"):
            raise BadReply(error)
        hits = _Hits(int(result["count"]), [str(int(pmid)) for pmid in result["idlist"]])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadReply(reply or "an empty reply") from None
    if hits.count and not hits.pmids:
        raise BadReply("an empty list of records")
    return hits


def _download(
    client: Client, pmids: list[str], file: BinaryIO, progress: Callable[[int, int], None] | None
) -> None:
    undelivered = []
    for start in range(0, len(pmids), _BATCH):
        if progress:
            progress(start, len(pmids))
        batch = pmids[start : start + _BATCH]
        records = _fetch(client, batch)
        if any(pmid not in records for pmid in batch):
            # All of it again: a reply that was cut short ends within a record.
            records |= _fetch(client, batch)
        file.writelines(f"{records[pmid]}\n\n".encode() for pmid in batch if pmid in records)
        undelivered += [pmid for pmid in batch if pmid not in records]
    if undelivered:
        file.write(f"{UNDELIVERED} {', '.join(undelivered)}\n".encode())
    if progress:
        progress(len(pmids), len(pmids))


def _fetch(client: Client, pmids: list[str]) -> dict[str, str]:
    parameters = {"id": ",".join(pmids), "rettype": "medline", "retmode": "text"}
    return client.call("efetch", parameters, _parse_records)


def _parse_records(reply: str) -> dict[str, str]:
    if error := re.search(r"^(?:<[^\n]*)?<ERROR>([^<]*)", reply, re.M):
        raise BadReply(error[1])
    # A withdrawn record is answered by a line such as "id: 123 Error occurred: ...".
    text = re.sub(r"^id: \d+ .*", "", reply.replace("\r\n", "\n"), flags=re.M)
    blocks = re.split(r"^(?=PMID- *\d)", text, flags=re.M)[1:]
    if not blocks and not reply.lstrip().startswith("id: "):
        raise BadReply(reply.strip() or "an empty reply")
    return {block[5:].split(maxsplit=1)[0]: block.rstrip() for block in blocks}
