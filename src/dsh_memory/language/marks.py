"""The marks by which a text can be known to be about an earlier one: error lines, and identifiers such as test names.

A hook looks for these in every prompt, so this module does without `re`.
"""

import os

_SIGNS = os.path.join(os.path.dirname(__file__), "lexicon", "errors.txt")
_MAX_LINE = 400
_LEAST_IDENTIFIER = 10  # Characters. Shorter ones, such as `userId`, are everywhere.
_signs: list[str] = []


def error_lines(text: str) -> list[str]:
    """Return the lines that look like a program's errors."""
    if not _signs:
        with open(_SIGNS, encoding="utf-8") as file:
            items = (item.strip() for line in file if not line.startswith("#") for item in line.split(","))
            _signs.extend(item.replace("_", " ") for item in items if item)
    lowered = text.lower()
    signs = [sign for sign in _signs if sign in (lowered if sign == sign.lower() else text)]
    lines = (line.strip()[:_MAX_LINE] for line in text.splitlines())
    return [line for line in lines if _has_sign(line, signs) or _has_place(line)]


def _has_sign(line: str, signs: list[str]) -> bool:
    return any(sign in (line.lower() if sign == sign.lower() else line) for sign in signs)


def _has_place(line: str) -> bool:
    """Tell whether a line has a place before its message, as a compiler's does: `cart.go:12:3: unused import`."""
    name, *numbers = line.partition(": ")[0].rpartition(" ")[2].split(":")[-3:]
    return "." in name and len(numbers) == 2 and all(map(str.isdigit, numbers)) and ": " in line


def identifiers(text: str) -> list[str]:
    """Return the long names of at least three parts, such as `test_cart_total` or `findByEmail`, but no files."""
    long = (word for word in text.split() if len(word) >= _LEAST_IDENTIFIER and "://" not in word)
    tails = (word.replace("\\", "/").rpartition("/")[2] for word in long)
    dotted = (name.strip(".").split(".") for tail in tails for name in "".join(map(_in_a_name, tail)).split())
    # A short last part in lower case is a file's extension, and a file is named in too many connections.
    names = (
        name for parts in dotted if not (parts[1:] and parts[-1].islower() and len(parts[-1]) < 5) for name in parts
    )
    return [*dict.fromkeys(name for name in names if _is_identifier(name))]


def _is_identifier(name: str) -> bool:
    # The class of an error is shared by errors of every cause.
    return len(name) >= _LEAST_IDENTIFIER and _joints(name) >= 2 and not name.endswith(("Error", "Exception"))


def _in_a_name(char: str) -> str:
    return char if char.isascii() and (char.isalnum() or char in "_.") else " "


def _joints(name: str) -> int:
    humps = sum(name[at - 1].islower() and name[at].isupper() for at in range(1, len(name)))
    return humps + len([part for part in name.split("_") if part]) - 1
