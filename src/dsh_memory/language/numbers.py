"""Numbers that are written as words, in English or Chinese."""

from .lexicon import Lexicon

_LEXICON = Lexicon("numbers.toml")


def value_of(word: str) -> int:
    """Read digits, an English word, or Chinese characters up to 九十九. Raises ValueError for anything else."""
    if word.isdecimal():
        return int(word)
    try:
        if word.isascii():
            return _LEXICON.tables["english"][word]
        digits = _LEXICON.tables["chinese"]
        tens, ten, ones = word.rpartition("十")
        value = digits[ones] if ones else 0
        return value + 10 * digits[tens or "一"] if ten else value
    except KeyError:
        raise ValueError(f"{word!r} is not a number") from None
