"""Text to terms: stems of words, and pairs of CJK characters."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0003134f"

_RUN = re.compile(rf"([{CJK}]+)|[^\W_{CJK}]+(?:'[a-z]+)?")
_STEMMER = Stemmer.Stemmer("english")

STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be been before being both but by can could did do does
    doing for from had has have having he her here him his how i if in into is it its just me my of on or our ours
    out over please she should so some such than that the their them then there these they this those to too up us
    very was we were what when where which while who whom why will with would you your""".split()  # noqa: SIM905
)


def normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'").casefold()


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return str(_STEMMER.stemWord(word))


def terms(text: str) -> list[str]:
    """In order, without stop words."""
    found: list[str] = []
    for run in _RUN.finditer(normalise(text)):
        word = run[0].partition("'")[0]
        if run[1]:
            found += [word[index : index + 2] for index in range(max(1, len(word) - 1))]
        elif word not in STOP_WORDS:
            found.append(stem(word))
    return found
