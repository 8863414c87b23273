"""spaCy's DocBin, which is compressed msgpack and holds no pickle.

A record is one Doc: its title, a blank line, then its text. The id, the aspects and the title's
length are in `user_data`. The spans are in the group "sc", each with its sentiment as its `kb_id`,
and those that do not overlap are also in `ents`.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from aspectlens.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_GROUP = "sc"  # the span categorizer's default
_BREAK = "\n\n"

Record = dict[str, Any]


def read_docbin(content: bytes) -> list[Record]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        return [_as_record(doc) for doc in DocBin().from_bytes(content).get_docs(Vocab())]
    except Exception as error:  # spaCy checks little, so damage shows as any kind of error
        raise InputError("It is not a spaCy DocBin, or is damaged. Export it again.") from error


def write_docbin(records: Sequence[Record]) -> bytes:
    import spacy
    from spacy.tokens import DocBin

    pipeline = spacy.blank("en")
    docs = (_as_doc(record, pipeline) for record in records)
    return DocBin(["ENT_IOB", "ENT_TYPE"], store_user_data=True, docs=docs).to_bytes()


def _as_record(doc: "Doc") -> Record:
    text, title_length = doc.text, int(doc.user_data.get("title_length", 0))
    shift = title_length + len(_BREAK) if title_length else 0
    others = [span for group in doc.spans.values() for span in group if span.label_]
    spans = []
    for span in doc.spans.get(_GROUP) or doc.ents or others:
        in_title = span.start_char < title_length
        start, end = (at - (0 if in_title else shift) for at in (span.start_char, span.end_char))
        field = "title" if in_title else "text"
        names = {"label": span.label_, "sentiment": span.kb_id_, "field": field}
        spans.append({"start": start, "end": end, **names})
    return {**doc.user_data, "title": text[:title_length], "text": text[shift:], "spans": spans}


def _as_doc(record: Record, pipeline: "Language") -> "Doc":
    from spacy.tokens import Doc
    from spacy.util import filter_spans, get_words_and_spaces

    opening = record["title"] + _BREAK if record["title"] else ""
    whole, places = opening + record["text"], []
    for span in record["spans"]:
        shift = 0 if span.get("field") == "title" else len(opening)
        start, end = span["start"] + shift, span["end"] + shift
        places.append((start, end, span["label"], span.get("sentiment", "")))
    # Tokenised between the spans' edges, since "low" of "low/high" may be a span but is no token.
    cuts = sorted({0, len(whole), *(at for place in places for at in place[:2])})
    words = [token.text for a, b in pairwise(cuts) for token in pipeline.tokenizer(whole[a:b])]
    doc = Doc(pipeline.vocab, *get_words_and_spaces(words, whole))
    found = (doc.char_span(*place, alignment_mode="expand") for place in places)
    doc.spans[_GROUP] = spans = [span for span in found if span is not None]
    doc.set_ents(filter_spans(spans))
    doc.user_data.update(
        id=record["id"], aspects=record["aspects"], title_length=len(record["title"])
    )
    return doc
