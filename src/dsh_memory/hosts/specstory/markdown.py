"""This module cuts a SpecStory history into its header and its turns."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

USER = "User"

_SPEAKER = re.compile(r"(?m)^_\*\*(?:(User|Assistant|Agent)\b(.*))?\*\*_ *$")
_SESSION = re.compile(r"(?m)^<!-- (.{1,60}?) Session ([\w.:-]{1,200})(.*)-->")
_FENCE = re.compile(r"(?m)^ {0,3}(`{3,})([^`\n]*)$")
_TOOL_TAG = re.compile(r"(?m)^<tool-use\b|</tool-use>")
_MAX_QUOTED = 50  # Turns that one code block or tool's output may quote.
_DAY = re.compile(
    r"(?<!\d)(\d{1,4})[-/.](\d\d?)[-/.](\d{1,4})[,_T ]+([上下]午)? ?(\d\d?)[-:](\d\d)(?:[-:](\d\d)(?!\d))?"
)
_AFTER_TIME = re.compile(r"\s?([AP]M)\b|([+-])(\d\d):?(\d\d)(?!\d)")


class Turn(NamedTuple):
    speaker: str  # "User", "Agent" or "Assistant". Some early files leave the agent's name empty.
    details: str  # What follows the name: perhaps a model, a time or "sidechain".
    text: str


def split(history: str) -> tuple[str, list[Turn]]:
    """Return what stands before the first turn, and the turns. The history's lines must end in a bare newline."""
    marks = [*_SPEAKER.finditer(history)]
    ends = [*(mark.start() for mark in marks), len(history)]
    texts = [history[mark.end() : end] for mark, end in zip(marks, ends[1:], strict=True)]
    turns, first = [], 0
    while first < len(marks):
        last = first + _quoted_turns(texts[first : first + _MAX_QUOTED])
        mark = marks[first]
        turns.append(Turn(mark[1] or "", mark[2] or "", history[mark.end() : ends[last + 1]]))
        first = last + 1
    return history[: ends[0]], turns


def session_of(header: str) -> tuple[str, str]:
    """Return the program in which the chat took place and its id there, or empty texts if the header names none."""
    found = _SESSION.search(header)
    return (found[1], found[2]) if found else ("", "")


def time_in(text: str) -> int:
    """Return the last date and time in a text, in epoch milliseconds, or 0 if it has none.

    A time without a zone counts as UTC. In the reader's zone, a message's key would change when its owner travels.
    """
    found = [*_DAY.finditer(text)]
    if not found:
        return 0
    *date, half, hours, minutes, seconds = found[-1].groups()
    year, month, day = map(int, date)
    if len(date[0]) < 4:  # Early files have the editor's own form. We take the month to be first where it can be.
        year, month, day = (day, year, month) if year <= 12 else (day, month, year)
    hour, offset = int(hours), timedelta()
    after = _AFTER_TIME.match(text, found[-1].end())
    if half := half or (after and after[1]):
        hour = hour % 12 + (12 if half in ("PM", "下午") else 0)
    elif after:
        offset = timedelta(hours=int(after[2] + after[3]), minutes=int(after[2] + after[4]))
    try:
        moment = datetime(year, month, day, hour, int(minutes), int(seconds or 0), tzinfo=UTC) - offset
    except (ValueError, OverflowError):
        return 0
    return max(0, int(moment.timestamp() * 1000))


def _quoted_turns(texts: list[str]) -> int:
    """Count the turns after the first that it only quotes, in a tool's output or a code block.

    A reply that was cut off leaves its block open too. So a block counts only if a later turn is plainly its end.
    """
    if _TOOL_TAG.findall(texts[0])[-1:] == ["<tool-use"]:
        for number, text in enumerate(texts[1:], 1):
            if tag := _TOOL_TAG.search(text):
                return number if tag[0] == "</tool-use>" else 0
    elif fence := _open_fence(texts[0]):
        for number, text in enumerate(texts[1:], 1):
            if any(len(marks) >= len(fence) for marks, _ in _FENCE.findall(text)):
                return number if _open_fence(text) and not _open_fence(f"{fence}\n{text}") else 0
    return 0


def _open_fence(text: str) -> str:
    """Return the backticks of a code block that a text leaves open, or an empty text if it leaves none."""
    fence = ""
    for marks, language in _FENCE.findall(text):
        if not fence:
            fence = marks
        elif len(marks) >= len(fence) and not language.strip():
            fence = ""
    return fence
