"""The cues by which a person marks a statement as lasting, and what they show of whom it is for."""

from .lexicon import Lexicon, Pattern
from .terms import normalise

LEXICON = Lexicon("cues.toml")

# Characters. A message of the first length is a brief if it opens a session with a task, and of the second always.
_LONG_TASK, _BRIEF = 600, 1500
_OPENING = 200  # A message that is all opening is a remark, even if it begins with "you are".


def reply_language(text: str) -> str:
    """Return the language in which a text asks to be answered, or an empty text if it asks for none."""
    request = LEXICON["reply language"].search(normalise(text))
    language = LEXICON["language name"].search(request[0]) if request else None
    return language[0] if language and not is_for_another(text) else ""


def cues_in(plain: str, tag: str) -> list[Pattern]:
    """Return the cues with a tag that a normalised sentence has."""
    found = (cue for cue in LEXICON.tagged(tag) if cue.regex.search(plain))
    return [cue for cue in found if cue.name != "reply language" or reply_language(plain)]


def is_brief(message: str, *, opens_session: bool) -> bool:
    """Tell whether a message sets out one task at length. Its musts and don'ts are the terms of that task."""
    if len(message) > _BRIEF or LEXICON["part of a ticket"].search(message):
        return True
    opening = normalise(message[:_OPENING]).lstrip("#* ")
    is_long_task = len(message) > _LONG_TASK and LEXICON["opens as a task"].search(opening)
    return opens_session and bool(is_long_task or (len(message) > _OPENING and LEXICON["gives a role"].search(opening)))


def outlasts_a_brief(plain: str) -> bool:
    """Tell whether a normalised sentence says in so many words that it holds beyond the task."""
    return bool(LEXICON["opens as a rule"].search(plain) or cues_in(plain, "counts in a brief"))


def is_task_for_another(sentence: str) -> bool:
    """Tell whether a sentence says what something else should do or say, as in "make the bot reply in Spanish"."""
    return bool(LEXICON["task for another"].search(sentence))


def is_for_another(text: str) -> bool:
    """Tell whether a statement is about how something else should reply or behave, and so not about the person."""
    return is_task_for_another(text) or bool(LEXICON["reply of another"].search(normalise(text)))


def has_project_details(text: str) -> bool:
    """Tell whether a text names a path, a port or anything else that can hold for one project only."""
    return bool(LEXICON["project detail"].search(text))


def is_about_the_person(text: str) -> bool:
    """Tell whether a statement holds for the person in every project."""
    plain = normalise(text)
    is_personal = reply_language(text) or LEXICON["about the person"].search(plain)
    return bool(is_personal) and not (LEXICON["about the project"].search(plain) or has_project_details(text))
