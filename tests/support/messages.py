"""Finding every text that the page can show, in the source.

Run as a script, this prints the lines that `web/zh.json` and `web/zh-messages.json` still need.
"""

import ast
import itertools
import json
import re
from functools import cache
from pathlib import Path

import dsh_memory
from dsh_memory.base import errors
from dsh_memory.review.failures import LEXICON

SOURCE = Path(dsh_memory.__file__).parent
_ERRORS = {name for name, kind in vars(errors).items() if isinstance(kind, type) and issubclass(kind, errors.Error)}

# The page may show any error of these layers,
_RAISING = "api/browse base changes checks erase evidence recall review sessions state vault web when".split()
# but for those of work that it never starts.
_NEVER_RUN = """
base/arguments.py changes/importing changes/projects.py changes/recovery.py changes/requests.py checks/probe.py
erase/purge.py recall/semantic vault/old_journal.py
""".split()
# Here any sentence is a problem, a finding, a reason or a step of the history. A name narrows a file to one function.
_TELLING = """
api/browse base:problem:problems:load changes/from_review.py:_rule:_group_note:_failure_note changes/inbox.py:describe
checks erase/survivors.py evidence/disowned.py evidence/stale.py hosts/adopt.py:unused
hosts/codex/installer.py:left_to_do hosts/dsh/installer.py:status:_collisions hosts/dsh/profiles.py:fault
hosts/hooks/installer.py:status:last_runs:never_run:_failure:stray_calls hosts/plugins/installer.py:status
hosts/versions.py:too_old language/agreement.py learn/lessons/proposing.py:_reason
learn/trust.py render/inbox.py:_heading review/failures.py:plan vault/board.py:read_all
vault/memory.py:limits_in_words:occasion_in_words vault/note_edits.py vault/paths.py:in_words vault/rule_edits.py
vault/undo.py web/actions.py when/when.py
""".split()


def of_page():
    """Return the texts that the templates and the forms give to be translated."""
    paths = (path for path in (SOURCE / "web").rglob("*") if path.suffix in (".html", ".py"))
    source = "".join(path.read_text("utf-8") for path in paths)
    found = re.findall(r"""\b(?:t|say)\(\s*(?:"([^"]+)"|'([^']+)')""", source)
    return {double or single for double, single in found}


def of_layers():
    """Return each message with `{}` for the parts that vary, and the file in which it stands."""
    found = {}
    skipped = {path for name in _NEVER_RUN for path in _files(name)}
    for path in {path for name in _RAISING for path in _files(name)} - skipped:
        for node in ast.walk(_parsed(path)):
            if isinstance(node, ast.Call) and _reports(node.func):
                found |= dict.fromkeys((each for argument in node.args for each in _sentences(argument)), path)
    for path in SOURCE.rglob("*.py"):
        found |= dict.fromkeys(_reasons(path), path)
    advice = (each.advice for each in LEXICON.tagged("known error"))
    found |= dict.fromkeys(advice, SOURCE / "language")
    for name, *functions in (each.split(":") for each in _TELLING):
        for path in {*_files(name)} - skipped:
            tree = _parsed(path)
            named = [each for each in ast.walk(tree) if isinstance(each, ast.FunctionDef) and each.name in functions]
            used = {each.id for function in named for each in ast.walk(function) if isinstance(each, ast.Name)}
            named += [each for each in tree.body if isinstance(each, ast.Assign) and _name(each.targets[0]) in used]
            for node in named if functions else [tree]:
                found |= dict.fromkeys(_sentences(node), path)
    return found


def untranslated():
    page, messages = (json.loads((SOURCE / "web" / name).read_bytes()) for name in ("zh.json", "zh-messages.json"))
    of_both = {text: path for text, path in of_layers().items() if text not in messages and text not in page}
    return sorted(of_page() - page.keys()), sorted(of_both, key=lambda text: (of_both[text], text))


def _files(name):
    path = SOURCE / name
    assert path.exists(), f"{name} has moved; name its new place in {__file__}"
    return [path] if path.is_file() else [*path.rglob("*.py")]


def _name(node):
    return getattr(node, "id", "") or getattr(node, "attr", "")


def _reports(function):
    """Tell whether a call makes an error, or adds to a list of problems."""
    return _name(function) in _ERRORS or (_name(function) == "append" and _name(function.value) == "problems")


@cache
def _parsed(path):
    return ast.parse(path.read_bytes())


def _reasons(path):
    """Yield the reasons for which a file puts proposals in the inbox."""
    if b"Proposal(" not in path.read_bytes():
        return
    for node in ast.walk(_parsed(path)):
        if isinstance(node, ast.Call) and _name(node.func) == "Proposal" and node.args[1:]:
            yield from _sentences(node.args[1])
        elif isinstance(node, ast.Assign) and _name(node.targets[0]) == "reason":
            yield from _sentences(node.value)


def _sentences(node):
    """Yield the texts in some code that have words, and are neither docstrings nor patterns."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.Call) and getattr(getattr(node.func, "value", None), "id", "") == "re":
        return
    if isinstance(node, ast.Subscript):  # It is a key, such as the name of a pattern.
        return
    if isinstance(node, ast.Call) and _name(node.func) == "count" and node.args[1:]:
        [one], *many = map(_forms, node.args[1:])
        yield from (f"# {noun}" for noun in (one, many[0][0] if many else f"{one}s") if "{}" not in noun)
        return
    if isinstance(node, ast.Constant | ast.JoinedStr):
        yield from (text for text in _forms(node) if _is_prose(text))
    if not isinstance(node, ast.Constant):
        parts = node.values if isinstance(node, ast.JoinedStr) else ast.iter_child_nodes(node)
        for part in parts:
            if not (isinstance(node, ast.JoinedStr) and _forms(part) != ["{}"]):
                yield from _sentences(part)


def _forms(node):
    """Return what a text can be. A choice between fixed words within it makes one form for each."""
    match node:
        case ast.Constant(value=str(text)):
            return [text]
        case ast.JoinedStr(values=parts):
            return [*map("".join, itertools.product(*map(_forms, parts)))]
        case ast.FormattedValue(value=ast.IfExp(body=ast.Constant() as one, orelse=ast.Constant() as other)):
            return [*_forms(one), *_forms(other)]
    return ["{}"]


def _is_prose(text):
    return " " in text.strip() and "\n" not in text and re.search(r"(?:^| )[A-Za-z][a-z]+[.:,]?(?: |$)", text)


if __name__ == "__main__":
    for name, texts in zip(("zh.json", "zh-messages.json"), untranslated(), strict=True):
        print(f"{name}:", *(f' {json.dumps(text, ensure_ascii=False)}: "",' for text in texts), sep="\n")
