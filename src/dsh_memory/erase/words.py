"""This module finds the words of erased memories in texts and files, and masks them."""

import json
import os
import re
from collections.abc import Container, Iterable
from itertools import groupby
from typing import Any

from ..base.text import digest
from ..evidence.mask import BLOCK, masked_at
from ..vault.memory import Citation, Memory

# A text of fewer bytes, such as "yes", is masked only where it was cited: elsewhere it is someone else's word.
_DISTINCTIVE = 8
# A text of fewer bytes, such as "use pnpm", is masked only as a clause of its own, and not in "never use pnpm".
_UNMISTAKABLE = 20
_MAX_NESTING = 40  # Python compiles a pattern's groups by recursion.
# A letter or a digit of a script that puts spaces between its words.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]"
# The arguments of a tool are JSON, in which a line may begin after a backslash and an n.
_WORD_START = rf"(?:(?<!{_LETTER})|(?!{_LETTER})|(?<=\\[nrt]))"
_WORD_END = rf"(?:(?<!{_LETTER})|(?!{_LETTER}|\.\d))"
_CLAUSE_END = rf"(?![^\S\r\n]*[^\W_]|[-./@_']{_LETTER})"
_MID_CLAUSE = re.compile(rf"(?:(?<!\\)[^\W_]|[^\W_nrt])[^\S\r\n]*\Z|{_LETTER}[-./@_]\Z")
# The values of these keys give a file its structure. Nobody said them, and masking one would break the file.
_STRUCTURE = re.compile(
    "action|answers|carrier|day|errors|folder|host|ids?|key|kind|limits|message|op|origin|project|revises|role|"
    "run|sessionId|source|state|target|tool|type|.*[hH]ash"
)


class Words:
    """It holds everything that some memories say or have said: their quotes, descriptions and bodies."""

    def __init__(self, versions: list[Memory], common: Container[str] = ()) -> None:
        """Quotes in `common` may have been written by others anywhere, so they are not looked for."""
        self.versions = versions
        citations = (citation for memory in versions for citation in memory.citations)
        self.citations: list[Citation] = [*{(c.message, c.span, c.excerpt): c for c in citations}.values()]
        texts = {citation.quote for citation in self.citations if citation.quote not in common}
        for memory in versions:
            for wording in memory.wordings:
                texts |= {wording.description, wording.body, *wording.body.split("\n\n")}
        bare = (text.strip().removeprefix("> ").rstrip(".。!！…") for text in texts)
        phrases = {_lower(" ".join(text.split())) for text in bare}
        long = {each for each in phrases if len(each.encode()) >= _UNMISTAKABLE}
        short = {each for each in phrases - long if len(each.encode()) >= _DISTINCTIVE}
        # A description that was cut may end in the middle of a word.
        cut = {_lower(text[:-1]) for text in texts if text.endswith("…")} & long
        space = r"(?:\s|\\[nrt])+"
        anywhere = f"(?:{_any_of(long, space=space)}{_WORD_END}|{_any_of(cut, space=space)})"
        self._long = re.compile(_WORD_START + anywhere, re.IGNORECASE)
        self._short = re.compile(_any_of(short, space=space) + _CLAUSE_END, re.IGNORECASE)
        self._cited: dict[str, list[Citation]] = {}
        for citation in (each for each in self.citations if each.message and each.quote not in common):
            self._cited.setdefault(citation.hash, []).append(citation)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return where a whole statement stands in a text, whatever its case and white space."""
        spans, position = [found.span() for found in self._long.finditer(text)], 0
        while found := self._short.search(text, position):
            position = found.start() + 1
            if not _MID_CLAUSE.search(text, max(0, found.start() - 20), found.start()):
                spans.append(found.span())
        return sorted(spans)

    def mask(self, text: str) -> str:
        return masked_at(text, self.spans(text))

    def are_in(self, memory: Memory) -> bool:
        """Tell whether another memory says or quotes any of the words."""
        texts = [text for each in memory.wordings for text in (each.description, each.body)]
        return any(map(self.spans, (*texts, *(each.quote for each in memory.citations))))

    def mask_json(self, data: bytes, names: re.Pattern[str] | None = None) -> bytes:
        """Return JSON with the words, and any `names`, masked in its values. What is not JSON is masked as text.

        The values are decoded first, since JSON may spell the words with escapes.
        """

        def walk(value: Any) -> Any:
            if isinstance(value, dict):
                fields = {key: item if _STRUCTURE.fullmatch(key) else walk(item) for key, item in value.items()}
                return self._as_event(value, fields) if "role" in value and "text" in value else fields
            if isinstance(value, list):
                return [walk(item) for item in value]
            if not isinstance(value, str):
                return value
            return names.sub(BLOCK, self.mask(value)) if names else self.mask(value)

        try:
            value = json.loads(data)
        except (ValueError, RecursionError):
            return self.mask(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
        masked = walk(value)
        indent = 2 if b"\n" in data.strip() else None
        return data if masked == value else json.dumps(masked, ensure_ascii=False, indent=indent).encode() + b"\n"

    def mask_markdown(self, data: bytes) -> bytes:
        """Return a note or a memory's file with the words masked, and with its JSON header still valid."""
        header = re.search(rb"\{.*\}", data.partition(b"-->")[0])
        if header is None:
            return self.mask_json(data)
        fields = self.mask_json(header[0]).rstrip(b"\n").replace(b"-->", b"--\\u003e")
        return data[: header.start()] + fields + self.mask_json(data[header.end() :])

    def _as_event(self, event: dict[str, Any], masked: dict[str, Any]) -> dict[str, Any]:
        """Mask the quotes that were cited from an excerpt's event, however short, and keep the hash of its text."""
        original, text = str(event["text"]), str(masked["text"])
        text_hash = str(event.get("hash") or digest(original))
        for citation in self._cited.get(digest(text_hash), ()):
            # An excerpt of a long message is cut, so the quote is the nearest one to its recorded place.
            places = [found.span() for found in re.finditer(re.escape(citation.quote), original)]
            distances = {span: abs(span[0] - citation.span[0]) for span in places}
            text = masked_at(text, sorted(places, key=distances.__getitem__)[:1])
        return masked if text == original else masked | {"text": text, "hash": text_hash}


def whole_names(names: Iterable[str], flags: int = 0) -> re.Pattern[str]:
    """Return a pattern that finds any of these names where it is not a part of a longer name."""
    return re.compile(rf"(?<![\w-]){_any_of(filter(None, names), space=' ')}(?![\w-])", flags)


def _any_of(texts: Iterable[str], *, space: str, depth: int = 0) -> str:
    """Return a pattern for the longest of these texts that fits. `space` is the pattern for a space in them.

    Texts that begin alike share that part of the pattern, as in `never use (?:npm|yarn)`. A flat list would be tried
    text by text at every position, so that a purge of ten times the sessions would search a hundred times as long.
    """
    ordered = sorted(set(texts))
    if not ordered:
        return "(?!)"

    def literal(text: str) -> str:
        return space.join(map(re.escape, text.split(" ")))

    if len(ordered) == 1:
        return literal(ordered[0])
    if depth == _MAX_NESTING:
        return f"(?:{'|'.join(map(literal, sorted(ordered, key=len, reverse=True)))})"
    shared = os.path.commonprefix(ordered)  # noqa: RUF071  It compares characters, and these are no paths.
    # In reverse, so that a text which ends here is tried after the longer ones.
    rests = [text[len(shared) :] for text in reversed(ordered)]
    branches = (_any_of(alike, space=space, depth=depth + 1) for _, alike in groupby(rests, lambda rest: rest[:1]))
    return f"{literal(shared)}(?:{'|'.join(branches)})"


def _lower(text: str) -> str:
    """Return a text in lower case, apart from a letter such as İ, which would become two and no longer match itself."""
    return "".join(char.lower() if len(char.lower()) == 1 else char for char in text)
