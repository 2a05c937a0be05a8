"""This module rules out most reminders by one plain word each, before any shell line is parsed."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .when import When

# The keys under which the hosts' tools take a shell line or a patch, and a file.
TEXT_KEYS = ("command", "cmd", "input", "patchText")
PATH_KEYS = ("file_path", "filePath", "path", "notebook_path")


def text_of(given: object, cwd: str, error: str | None) -> str:
    """Return a text that has each of the `needed_words` of any `when` that this call matches."""
    fields = given if isinstance(given, dict) else {"command": given}
    text = " ".join([*(str(fields.get(key, "")) for key in TEXT_KEYS + PATH_KEYS), cwd, error or ""]).casefold()
    if len(text) > 2000:
        text = " ".join({*text.split()})
    for char in "'\"\\`":
        text = text.replace(char, "")
    return text


def needed_words(when: "When") -> list[str]:
    """Return words without which no call matches. There may be none."""
    from .commands import program_of

    # The letters of short flags may be written together or apart.
    words = [word for word in [*when.command.split(), *when.having] if word[:2] == "--" or word[:1] != "-"]
    text = " ".join([*(program_of(word.strip("'\"")) for word in words), when.path, when.error]).casefold()
    return "".join(char if char.isalnum() or char in "-_" else " " for char in text).split()
