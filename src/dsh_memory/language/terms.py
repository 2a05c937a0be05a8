"""The tokenizer: it cuts text into words, and turns those into the terms by which texts are searched and compared."""

import operator
import re
import threading
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from .lexicon import Lexicon

_CJK_RANGES = (
    ("\u3040", "\u30ff"),
    ("\u3400", "\u4dbf"),
    ("\u4e00", "\u9fff"),
    ("\uac00", "\ud7af"),
    ("\U00020000", "\U0003134f"),
)
CJK = "".join(f"{first}-{last}" for first, last in _CJK_RANGES)  # For use in a character class.

FILLERS = Lexicon("fillers.toml")

_MAX_WORD = 64
_MAX_CACHED = 24
_STEMMING = threading.Lock()  # A stemmer has state, and the DSH bridge has threads.


def normalise(text: str) -> str:
    """Return the text in one case and one width. Most patterns of the lexicon expect this form."""
    return _one_width(text).casefold()


def words(text: str) -> list[str]:
    """Cut text into words, keeping their case. A run of CJK characters is one word, and so are `C++` and `3.12`."""
    return _word_pattern(text.isascii()).findall(_one_width(text))


def terms(text: str, *, for_search: bool = False) -> list[str]:
    """Return the stems of a text's words and the pairs of its CJK characters, in order and without grammar words.

    Comparing must keep different things apart, but a search should find them however they were written. So
    `for_search` adds the parts of identifiers and each CJK character, and ignores accents and irregular forms.
    """
    found: list[str] = []
    for word in words(text):
        terms_of = _cached_terms_of if len(word) <= _MAX_CACHED else _terms_of
        found += terms_of(word, for_search)
    return found


def chunks(text: str) -> list[str]:
    """Cut text only at spaces and where CJK begins or ends, so that a path or an identifier stays whole."""
    found = []
    for chunk in text.split():
        if chunk.isascii():
            found.append(chunk)
        else:
            found += ["".join(characters) for _, characters in groupby(chunk, is_cjk)]
    return found


def letters(text: str) -> str:
    """Return only the letters and digits of a text, by which two copies of it are equal whatever their layout."""
    return re.sub(r"[\W_]+", "", normalise(text))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    with _STEMMING:
        return _stemmer()(word)


def is_number(term: str) -> bool:
    return term.replace(".", "").isdigit()


def has_cjk(text: str) -> bool:
    return any(map(is_cjk, text))


def is_cjk(word: str) -> bool:
    """Tell whether a word begins with a Chinese, Japanese or Korean character."""
    return not word.isascii() and any(first <= word[0] <= last for first, last in _CJK_RANGES)


def _one_width(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def _terms_of(word: str, for_search: bool) -> tuple[str, ...]:
    if is_cjk(word):
        pairs = tuple(map(operator.add, word, word[1:]))
        return (*word, *pairs) if for_search else pairs or (word,)
    word = word.partition("'")[0]
    spellings = map(str.casefold, _with_parts(word) if for_search else [word])
    kept = [each for each in spellings if each not in _grammar_words()]
    if for_search:
        kept = [_base_forms().get(each, each) for each in kept]
    return tuple(map(stem, kept))


_cached_terms_of = lru_cache(maxsize=1 << 16)(_terms_of)


def _with_parts(word: str) -> list[str]:
    """Return a word without its accents, and then its parts if it is an identifier such as `findUser` or `node20`."""
    if not word.isascii():
        word = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", word))
    word = word[:_MAX_WORD]
    if word.isalpha() and word[1:].islower():
        return [word]
    versioned = re.fullmatch(r"([A-Za-z]{3,})(\d{1,4})", word)
    name, version = versioned.groups() if versioned else (word, word)
    humps = re.split(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", name)
    return [*dict.fromkeys((word, name, *humps, version))]


@cache
def _word_pattern(is_ascii: bool) -> re.Pattern[str]:
    """Compile the pattern of a word. The CJK ranges take milliseconds to compile, and ASCII text can do without."""
    cjk_run, letter = ("", r"[^\W_]") if is_ascii else (f"[{CJK}]+|", rf"[^\W_{CJK}]")
    return re.compile(rf"{cjk_run}[CcFf](?:\+\+|#)|\d+(?:\.\d+)+|{letter}+(?:'[A-Za-z]{{1,2}}\b)?")


@cache
def stemmer_mark() -> str:
    """Return a text that changes with the stemmer, whose next release may give other stems for the same words."""
    import Stemmer

    # Several releases report one version, so the size of the library counts too.
    return f"{Stemmer.version()} {Path(Stemmer.__file__).stat().st_size}"


@cache
def _stemmer() -> Callable[[str], str]:
    import Stemmer

    stem_word: Callable[[str], str] = Stemmer.Stemmer("english").stemWord
    return stem_word


@cache
def _grammar_words() -> frozenset[str]:
    return frozenset(FILLERS.words["grammar"])


@cache
def _base_forms() -> dict[str, str]:
    groups = map(str.split, Lexicon("forms.toml").words["irregular"])
    return {form: base for base, *forms in groups for form in forms}
