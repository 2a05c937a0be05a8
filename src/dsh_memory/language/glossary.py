"""The glossary of everyday words of software work, in English and Chinese."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .lexicon import FOLDER

_LONGEST = 6  # Characters in a Chinese word.


def cut(run: str) -> Iterator[tuple[str, list[str] | None]]:
    """Cut a run of Chinese into the longest words that are listed, and give each with its English.

    A character that is in no listed word comes alone, with None. A word that only frames a question has no English.
    """
    english, at = _english(), 0
    while at < len(run):
        starts = (run[at : at + size] for size in range(_LONGEST, 1, -1))
        word = next((each for each in starts if each in english), run[at])
        yield word, english[word].split() if word in english else None
        at += len(word)


@cache
def _english() -> dict[str, str]:
    lines = Path(FOLDER, "glossary.txt").read_text("utf-8").splitlines()
    entries = (line.partition(":") for line in lines if not line.startswith("#"))
    return {word: english for english, _, chinese in entries for word in chinese.split()}
