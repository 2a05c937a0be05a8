"""Tantivy, as far as we use it. Terms go in and come out as data: no text ever meets its query parser."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import msgspec
import tantivy
from tantivy import Occur, Query

from .rows import SESSION, WHOLE, Row, file_name

Filter = tuple[Occur, Query]

# Tool events far outnumber the rest. In a field of their own they can be searched apart, without a slow filter.
TERMS, TOOL_TERMS = "terms", "tool_terms"
FRESH = "fresh"  # Here a term counts once for a turn, however often the turn repeats it.

_GLOBAL = "/"  # No project has this name.
_decode = msgspec.msgpack.Decoder(Row).decode


class Damaged(Exception):
    """The index cannot be read or written, and must be made again."""


@contextmanager
def guarded() -> Iterator[None]:
    """Turn what tantivy raises for a bad index into Damaged."""
    try:
        yield
    except BaseException as error:
        # Tantivy reports bad files as ValueError, or panics, which is no Exception and cannot be imported.
        if isinstance(error, ValueError | msgspec.DecodeError) or type(error).__name__ == "PanicException":
            raise Damaged(str(error)) from None
        raise


@cache
def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in (TERMS, TOOL_TERMS):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field(FRESH, tokenizer_name="whitespace", index_option="basic")
    for name in ("source", "project", "kind", "key", "supersedes", "cites", "ref", "changed_in", "file"):
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_unsigned_field("id", indexed=True)
    builder.add_unsigned_field("day", indexed=True, fast=True)
    builder.add_bytes_field("row", stored=True)
    return builder.build()


class Engine:
    """One tantivy index. It lies in a folder, or in memory if it is given none."""

    def __init__(self, folder: Path | None = None, *, new: bool = False) -> None:
        if folder is None or new:
            self._index = tantivy.Index(_schema(), path=str(folder) if folder else None)
        else:
            self._index = tantivy.Index.open(str(folder))
        self._index.config_reader(reload_policy="manual")
        self._searcher = self._index.searcher()

    def write(self, gone: Iterable[str], rows: Iterable[Row]) -> None:
        """Remove some sources and add rows, in one commit."""
        writer = self._index.writer(heap_size=32_000_000, num_threads=1)
        try:
            for source in gone:
                writer.delete_documents_by_term("source", source)
            for row in rows:
                writer.add_document(_document(row))
            writer.commit()
        finally:
            writer.wait_merging_threads()  # Also gives up tantivy's own lock.
        self._index.reload()
        self._searcher = self._index.searcher()

    @property
    def size(self) -> int:
        return self._searcher.num_docs

    def frequency(self, term: str, field: str) -> int:
        return self._searcher.doc_freq(field, term)

    def search(
        self, weights: Mapping[str, float], limit: int, filters: Sequence[Filter], field: str, *, must_match: bool
    ) -> list[Row]:
        """Return the best rows by BM25 among those that pass every filter, in no order."""
        words = [(Occur.Should, _term(field, term, weight)) for term, weight in weights.items()]
        clauses = [(Occur.Must if must_match else Occur.Should, Query.boolean_query(words)), *filters]
        # Tantivy skips most rows unscored, but only for a plain choice of terms.
        query = Query.boolean_query(clauses if filters else words)
        return self._rows(self._searcher.search(query, limit, count=False))

    def newest(self, limit: int, filters: Sequence[Filter]) -> list[Row]:
        """Return the rows of the latest days among those that pass every filter, in no order."""
        return self._rows(self._searcher.search(Query.boolean_query([*filters]), limit, False, order_by_field="day"))

    def _rows(self, found: tantivy.SearchResult) -> list[Row]:
        # In the order in which they are stored, each compressed block is unpacked once.
        addresses = sorted((address for _, address in found.hits), key=lambda each: (each.segment_ord, each.doc))
        return [_decode(self._searcher.doc(address).get_first("row")) for address in addresses]  # type: ignore[arg-type]


def _term(field: str, term: str, weight: float) -> Query:
    query = Query.term_query(_schema(), field, term, "freq")
    return query if weight == 1 else Query.boost_query(query, weight)


def having(field: str, values: Sequence[str | int]) -> Filter:
    # A set of terms would say the same, but it is compiled first, which takes longer than a whole search.
    choice = [(Occur.Should, Query.term_query(_schema(), field, value, "basic")) for value in values]
    return Occur.Must, Query.const_score_query(Query.boolean_query(choice), 0)


def lacking(field: str, values: Sequence[str]) -> Filter:
    return Occur.MustNot, having(field, values)[1]


def in_project(project: str) -> Filter:
    return having("project", [project, _GLOBAL])


def on_days(spans: Iterable[tuple[int, int]]) -> Filter:
    ranges = (Query.range_query(_schema(), "day", tantivy.FieldType.Unsigned, first, last) for first, last in spans)
    return Occur.Must, Query.const_score_query(Query.boolean_query([(Occur.Should, each) for each in ranges]), 0)


def _document(row: Row) -> tantivy.Document:
    document = tantivy.Document()
    document.add_text(TOOL_TERMS if row.role == "tool" else TERMS, row.terms)
    document.add_text(FRESH, f"{WHOLE} {row.terms}" if row.fresh is None else row.fresh)
    document.add_text("source", row.source)
    document.add_text("project", row.project or _GLOBAL)
    document.add_text("kind", row.role if row.kind == SESSION else row.kind)
    if row.role != "tool":
        document.add_text("ref", row.ref)
    if row.files:
        document.add_text("changed_in", row.turn)
    for path in row.files:
        document.add_text("file", file_name(path))
    if row.key and not row.event:
        document.add_text("key", row.key)
    if row.supersedes:
        document.add_text("supersedes", row.supersedes)
    for message in row.cites:
        document.add_text("cites", message)
    document.add_unsigned("id", row.id)
    document.add_unsigned("day", row.day)
    document.add_bytes("row", msgspec.msgpack.encode(msgspec.structs.replace(row, fresh=None)))
    return document
