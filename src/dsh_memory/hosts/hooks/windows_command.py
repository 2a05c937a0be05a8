"""This module writes one command line that both PowerShell and cmd run, for a host that may use either.

To PowerShell a quoted program is only a string, and its remedy, `&`, is an error in cmd. So the line never begins with
a quotation mark.
"""

import os
import re

_PLAIN = re.compile(r"[\w:\\/.~-]+")
# Between double quotes one of the two shells still reads these. PowerShell takes curly quotes for straight ones.
_UNQUOTABLE = re.compile('[$`%^"“”„]')


def line(program: str, arguments: list[str]) -> str:
    """Return the line that runs a program, given by its whole path. No argument may hold a sign of `_UNQUOTABLE`."""
    return " ".join([_start(program), *(each if _PLAIN.fullmatch(each) else f'"{each}"' for each in arguments)])


def _start(program: str) -> str:
    if _PLAIN.fullmatch(program):
        return program
    if _UNQUOTABLE.search(program):
        # No form suits both. Codex takes cmd only where there is no PowerShell.
        return "& '" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", program) + "'"
    if " " not in program:
        return f'{program[:3]}"{program[3:]}"'
    # The form above would not do here, since the python.exe of a virtual environment ends its own name at the first
    # space unless the line begins with a quotation mark. `call` keeps cmd from dropping the outermost quotes, and the
    # whole path keeps a cmd.bat in the project from being run.
    system = os.environ.get("SYSTEMROOT", r"C:\Windows")
    return rf'{system}\System32\cmd.exe /d /c call "{program}"'
