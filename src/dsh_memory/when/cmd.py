"""This module writes a line for Windows' cmd as PowerShell would have it, so that one scanner serves for both.

The two agree on `&&`, `|`, brackets and redirections, and both take a backslash for an ordinary character.
"""

import re

_PIECES = re.compile(r'(?s)"[^"\n]*"?|\^\r?\n|\^.|.')
_PLAIN_IN_CMD = frozenset("'`;#${}")
_WORD = r'(?:"[^"]*"|[^\s"=&|()])++'
# What may stand before a command: a condition, the head of a loop, or a word that only passes the command on.
_PRELUDE = re.compile(
    rf'(?i)(?:[\s@]|(?:call|else|do)\s|start(?:\s+(?:"[^"]*"|/\w+))*\s|for\s[^(\n]{{1,200}}\([^)\n]{{0,2000}}\)'
    rf"|if\s+(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+|{_WORD}\s*(?:==|equ|neq|lss|leq|gtr|geq)\s*){_WORD})*+"
)
_COMMAND = re.compile(r'(?s)(?:"[^"\n]*"?|\^\r?\n|\^.|[<>]&|[^&|()\n])*+')
_REMARK = re.compile(r"(?i)(?:rem(?!\S)|::).*")
_SET = re.compile(r'(?i)set\s+"?(\w+=[^"]*)')
_TO_DRIVE = re.compile(r"(?i)\Acd\s+/d\s")


def as_powershell(line: str) -> str:
    """Return a line that has the same commands and words when it is read by PowerShell's rules."""
    pieces, place = [], 0
    while place < len(line):
        place += len(_opening(_PRELUDE, line, place))
        place += len(_opening(_REMARK, line, place))
        command = _opening(_COMMAND, line, place)
        place += len(command) + 1
        if variable := _SET.match(command):
            pieces.append("$env:" + "".join(map(_escaped, variable[1].rstrip())))
        else:
            pieces += map(_piece, _PIECES.findall(_TO_DRIVE.sub("cd ", command)))
        pieces.append(line[place - 1 : place])
    return "".join(pieces)


def _opening(pattern: re.Pattern[str], line: str, place: int) -> str:
    found = pattern.match(line, place)
    return found[0] if found else ""


def _piece(piece: str) -> str:
    if piece[0] == '"':
        return "'" + piece.strip('"').replace("'", "'`''") + "'"
    if piece[0] == "^" and piece[1:]:
        return "" if piece.endswith("\n") else _escaped(piece[1])
    return _escaped(piece) if piece in _PLAIN_IN_CMD else piece


def _escaped(char: str) -> str:
    return f"`{char}"
