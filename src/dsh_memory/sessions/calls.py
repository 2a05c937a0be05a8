"""What a tool call did, as far as its gist in the archive shows."""

import json
import re

from ..base.text import one_line, well_formed
from ..when.calls import SHELLS, WRITERS
from .session import Event

# Not parsed as JSON: the middle of a long call is gone.
_STRING = r'"((?:[^"\\]|\\.)*)'
_COMMAND = re.compile(rf'"(?:command|cmd)"\s*:\s*(?:\[(?:\s*"[^"]*",){{0,2}}\s*)?{_STRING}')
_PATH = re.compile(rf'"(?:file_path|filePath|path|notebook_path)"\s*:\s*{_STRING}"')
_PURPOSE = re.compile(rf'"description"\s*:\s*{_STRING}"')
_OLD, _NEW = (re.compile(rf'"{which}_?(?:[sS]tr(?:ing)?|Text)"\s*:\s*{_STRING}') for which in ("old", "new"))
_VALUE = re.compile(rf'"[\w-]+"\s*:|{_STRING}"')
_PATCHED = re.compile(r"\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)(?=\n|\\n(?:[@+*\- ])|$)")
_REPORTED = re.compile(r"(?m)^[AMD] (.+)$")  # How the result of a patch lists its files.
_PRELUDE = re.compile(
    r"^(?:\s*(?:cd [^;&]+(?:&&|;)|(?:export |\$env:)\w+=\S+\s*(?:&&|;)|\w+=\S* |sudo |time |env ))*\s*"
)


def command(call: Event) -> str:
    """Return the command line of a shell call, or an empty text for any other tool."""
    return _field(_COMMAND, call.text) if (call.tool or "").lower() in SHELLS else ""


def path(call: Event) -> str:
    """Return the file that a call names, or an empty text."""
    return _field(_PATH, call.text)


def describe(call: Event) -> str:
    """Describe a call in one line, such as `bash: npm install zod`."""
    purpose = _field(_PURPOSE, call.text) if command(call) else ""
    line = one_line(command(call) or path(call) or call.text, 160)
    return f"{call.tool}: {line} ({one_line(purpose, 60)})" if purpose else f"{call.tool}: {line}"


def readable(call: Event) -> str:
    """Write a call as a person would read it: a command after `$`, or else the tool's name and its arguments."""
    if line := command(call):
        purpose = _field(_PURPOSE, call.text)
        return f"$ {line}  # {purpose}" if purpose else f"$ {line}"
    if not call.text.startswith("{"):
        return f"{call.tool} {call.text}"
    values = (_decoded(found[1]) for found in _VALUE.finditer(call.text) if found[1])
    return " ".join([call.tool or "", *values])


def changed(call: Event, result: Event) -> list[str]:
    """Return the files that a call has changed through an editing tool or a patch."""
    is_writer = (call.tool or "").lower() in WRITERS and _field(_COMMAND, call.text) != "view"
    if result.failed or not (is_writer or "*** Begin Patch" in call.text):
        return []
    if named := path(call):
        return [named]
    # The middle of a long patch is gone, and so may be that of its result.
    reported = _REPORTED.findall(result.text) if "Updated the following files" in result.text else []
    return [each.strip() for each in reported or _PATCHED.findall(call.text) if " … " not in each]


def added_lines(call: Event) -> list[str]:
    """Return the lines that an edit or a patch put into a file, as far as the archive has them whole."""
    if "*** Begin Patch" in call.text:
        patch = call.text.replace("\\n", "\n") if call.text.startswith("{") else call.text
        lines = [line[1:] for line in patch.split("\n") if line.startswith("+")]
    elif (old := _OLD.search(call.text)) and (new := _NEW.search(call.text)) and " … " not in old[1]:
        before = {*map(str.strip, _decoded(old[1]).split("\n"))}
        lines = [line for line in _decoded(new[1]).split("\n") if line.strip() not in before]
    else:
        return []
    return [line.strip() for line in lines if line.strip() and " … " not in line]


def first_command(line: str) -> str:
    """Return a shell line's first command, without a `cd` or the variables before it."""
    return re.split(r"[|;&<>\n]", _PRELUDE.sub("", line))[0]


def head(line: str) -> str:
    """Return a command's program with its subcommand or script: what stays the same when it is run again."""
    words = first_command(line).split()
    program = re.split(r"[\\/]", words[0])[-1] if words else ""
    rest = next((word for word in words[1:3] if not word.startswith("-")), "")
    return f"{program} {rest}" if re.fullmatch(r"[\w./:-]{1,60}", rest) else program


def _field(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text)
    return one_line(_decoded(found[1]).replace("\n", "; ")) if found else ""


def _decoded(string: str) -> str:
    try:
        return well_formed(json.loads(f'"{string}"', strict=False))
    except ValueError:  # It was cut in the middle of an escape.
        return string
