"""This module streams the lines of a log, plain or zstd, that another process may still be writing."""

import codecs
import json
import re
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from ..base.errors import Unreadable
from ..base.text import well_formed
from .session import Position

T = TypeVar("T")

MAX_ROW = 32 << 20
UNKNOWN_SHAPE = "unrecognised: none of its messages has a known shape; a newer dsh-memory may read it"
_CHUNK = 1 << 18
_WORDS = re.compile(rb'"(?:message|content|text|parts|body|role|prompt)"\s*:\s*(?:"[^"]|[\[{]\s*[^\s\]}])')
_MAGIC = b"\x28\xb5\x2f\xfd"


def lines(path: Path, position: Position) -> Generator[bytes, None, None]:
    """Yield the whole, non-blank lines after `position.offset`, and move that offset along.

    A last line that is only half written is left for the next read.
    """
    with path.open("rb") as file:
        start = file.read(4)
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise Unreadable("it is UTF-16 text; save it as UTF-8")
        compressed = start == _MAGIC
        rest = bytearray()
        too_long = False
        for chunk, end in (_frames if compressed else _chunks)(file, position):
            *whole, tail = chunk.split(b"\n")
            if whole:
                whole[0] = b"" if too_long else bytes(rest) + whole[0]
                too_long = False
                rest.clear()
                yield from (line.removeprefix(codecs.BOM_UTF8) for line in whole if line.strip(b" \t\r\xef\xbb\xbf"))
            rest += tail
            if too_long:
                rest.clear()
            elif len(rest) > MAX_ROW:
                if b'"type":"compacted"' not in rest[:200]:  # Codex's compaction only repeats earlier rows.
                    position.pass_over(f"a row of over {MAX_ROW >> 20} MiB was passed over")
                too_long = True
                rest.clear()
            if end and not too_long and not (compressed and rest):
                position.offset = end - len(rest)
        last = bytes(rest).removeprefix(codecs.BOM_UTF8)
        if not too_long and parse(last, msgspec.Raw) is not None:  # Editors leave off the final newline.
            position.offset = end
            yield last


def parse(line: bytes | msgspec.Raw, kind: type[T]) -> T | None:
    """Decode a line of JSON as the given type, or return None if it is not of that type."""
    try:
        return msgspec.json.decode(line, type=kind)
    except (msgspec.ValidationError, UnicodeDecodeError, RecursionError):
        return None
    except msgspec.DecodeError:
        pass
    try:  # JavaScript writes half an emoji as a lone \ud83d, which only the standard library accepts.
        return msgspec.json.decode(well_formed(json.dumps(json.loads(bytes(line)), ensure_ascii=False)), type=kind)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None


def has_words(line: bytes) -> bool:
    """Tell whether a row that no reader could use has a field of the kind in which logs keep what was said."""
    return bool(_WORDS.search(line))


def _chunks(file: BinaryIO, position: Position) -> Iterator[tuple[bytes, int]]:
    file.seek(position.offset)
    while chunk := file.read(_CHUNK):
        yield chunk, file.tell()


def _frames(file: BinaryIO, position: Position) -> Iterator[tuple[bytes, int]]:
    """Yield decompressed chunks with the offset 0, and after each frame an empty chunk with the frame's end.

    DSH drops a cut-off last frame and reuses its seqs, so none of that frame may be read.
    """
    import zstandard  # A packet reads no log, and should not wait for this.

    size = file.seek(0, 2)
    start = position.offset
    decompressor = zstandard.ZstdDecompressor()
    try:
        while end := _frame_end(file, start, size):
            file.seek(start)
            with decompressor.stream_reader(_Slice(file, end), closefd=False) as frame:  # type: ignore[arg-type]
                while chunk := frame.read(_CHUNK):
                    yield chunk, 0
            yield b"", end
            start = end
    except zstandard.ZstdError as error:
        position.problem = f"it is damaged from byte {start:,} on ({error})"


def _frame_end(file: BinaryIO, start: int, size: int) -> int | None:
    """Return where a frame ends, or None if it is cut off.

    It walks the block headers (RFC 8878), so that the frame need not be held in memory.
    """
    import zstandard

    file.seek(start)
    head = file.read(18).ljust(18, b"\0")
    if size - start < 9:
        return None
    checksum = 4 if zstandard.get_frame_parameters(head).has_checksum else 0
    offset = start + zstandard.frame_header_size(head)
    while offset + 3 <= size:
        file.seek(offset)
        block = int.from_bytes(file.read(3), "little")
        is_last, is_run = block & 1, block >> 1 & 3 == 1
        offset += 3 + (1 if is_run else block >> 3)
        if is_last:
            return offset + checksum if offset + checksum <= size else None
    return None


class _Slice:
    def __init__(self, file: BinaryIO, end: int) -> None:
        self._file, self._end = file, end

    def read(self, size: int) -> bytes:
        return self._file.read(min(size, self._end - self._file.tell()))
