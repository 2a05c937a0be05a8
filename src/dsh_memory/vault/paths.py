"""A memory's path limit is a folder, or several folders and globs with commas between them."""

import os
import re
from fnmatch import fnmatchcase

MAX_PATH = 1000

_MAX_FORMS = 200  # Braces multiply. Past this many forms, the rest of them are left as they stand.


def split(limit: str) -> list[str]:
    """Return a limit's folders and globs. A comma within braces parts nothing."""
    parts = re.findall(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^,，\n])+", limit)
    return [*filter(None, (part.strip().replace("\\", "/").removeprefix("./") for part in parts))]


def is_glob(limit: str) -> bool:
    return any(char in limit for char in "*?{")


def in_words(limit: str) -> str:
    return f"only for {limit}" if is_glob(limit) else f"only under {limit}"


def admits(limit: str, here: str) -> bool:
    """Tell whether a session in the folder `here` works on anything within a limit. It works on all below it."""
    if not limit or not here:
        return True
    if os.name == "nt":
        limit, here = limit.lower(), here.lower()
    # A folder's own name may have a comma. What a `!` leaves out is left to the reader of the packet's line.
    wanted = [each for each in split(limit) if not each.startswith("!")]
    forms = [limit, *(form for each in wanted for form in _without_braces(each))]
    return not wanted or any(_reaches(form, here.strip("/").split("/")) for form in forms)


def _without_braces(glob: str) -> list[str]:
    forms = [glob]
    done: list[str] = []
    while forms and len(forms) + len(done) < _MAX_FORMS:
        form = forms.pop()
        if found := re.search(r"\{([^{}]*)\}", form):
            forms += [form[: found.start()] + each.strip() + form[found.end() :] for each in found[1].split(",")]
        else:
            done.append(form)
    return done + forms


def _reaches(glob: str, folders: list[str]) -> bool:
    if is_glob(glob) and "/" not in glob:  # As in .gitignore, `*.ts` is at any depth.
        return True
    for part, folder in zip(filter(None, glob.split("/")), folders, strict=False):
        if part.startswith("**"):
            return True
        if part != folder and not (is_glob(glob) and fnmatchcase(folder, part)):
            return False
    return True
