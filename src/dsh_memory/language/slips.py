"""Find a quote in which a model has tidied the punctuation or the spelling of what was said."""

import re

from .fillers import WEAK_IN_AN_ANSWER
from .sentences import Span
from .terms import CJK, normalise

# A symbol within a word or at its start is no punctuation: C++, 3.12, a/b and -f each stay whole.
_UNIT = re.compile(rf"[{CJK}]|(?:(?<!\S)[-.]+)?[^\W{CJK}]+(?:(?:['’.\-/:@]|[+#]+)[^\W{CJK}]+)*[+#]*|[<>=&|*%$~^≤≥≠]")
_LEAST_UNITS = 3
_UNITS_TO_A_SLIP = 4
_VOWELS = "aeiou"


def find(quote: str, text: str) -> Span | None:
    """Return where a text has a quote's words in their order, but for a few slips of spelling.

    No word may be added, dropped or changed, so a negation, a number or a name is as the text has it.
    """
    wanted = _UNIT.findall(quote)
    if len(wanted) < _LEAST_UNITS:
        return None
    said = [*_UNIT.finditer(text)]
    plain, wanted_plain = [_plain(unit[0]) for unit in said], [*map(_plain, wanted)]
    allowed = max(1, len(wanted) // _UNITS_TO_A_SLIP)
    for start in range(len(said) - len(wanted) + 1):
        slips = 0
        for place, word in enumerate(wanted_plain):
            if word != plain[start + place]:
                slips += 1
                # A capital at the start may be a name's too, unless the word is a common one.
                is_name = not said[start + place][0].islower() and (place > 0 or word not in WEAK_IN_AN_ANSWER.words)
                if slips > allowed or is_name or not _is_misspelling(plain[start + place], word):
                    break
        else:
            return said[start].start(), said[start + len(wanted) - 1].end()
    return None


def _plain(unit: str) -> str:
    return normalise(unit).replace("'", "")


def _is_misspelling(one: str, other: str) -> bool:
    """Tell whether two words differ only by two swapped letters, one inner vowel or one inner letter left out."""
    short, long = sorted((one, other), key=len)
    if not (f"{one}{other}".isascii() and f"{one}{other}".isalpha()) or len(short) < 3 or one[0] != other[0]:
        return False
    place = next((number for number, letter in enumerate(short) if letter != long[number]), len(short))
    if len(short) < len(long):
        is_inner = place < len(short) or long[-1] == long[-2]
        return is_inner and len(long) > 4 and short == long[:place] + long[place + 1 :]
    if short == long[:place] + long[place : place + 2][::-1] + long[place + 2 :]:
        return True
    is_vowel = short[place] in _VOWELS and long[place] in _VOWELS
    return is_vowel and len(short) > 5 and place < len(short) - 1 and short[place + 1 :] == long[place + 1 :]
