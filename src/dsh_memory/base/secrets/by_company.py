"""This module finds the secrets that nothing names, by the company that they keep.

No list of programs, functions and variables is ever complete. So a value that reads as a password counts wherever a line
speaks of logging in, and a variable that is set to random characters counts unless its name says that they are harmless.
"""

import re
from collections.abc import Iterator

from . import Span
from .values import HARMLESS, is_noise, is_random, stands_in

_LOGGING_IN = """
    login log_in logon sign_in signin connect auth user admin root account cred pass pwd sudo wifi ssid locked unlock crypt
    _-p_ 解压 登上 登录 登陆 登入 账号 帐号 帳號 账户 用户 密码 密碼
    """.split()
_WORDS = [word.replace("_", " ") for word in _LOGGING_IN]
_REACH = 60
# It has a digit and a letter, and is no part of a path, an address or a longer name.
_CANDIDATE = r"(?<![^\s\"'`(,:=>/|\x80-\U0010ffff])(?=[A-Za-z!@#$%^&*_.-]{0,30}[0-9])[A-Za-z0-9](?:[A-Za-z0-9!@#$%^&*_-]|\.(?=[A-Z0-9])){7,31}+(?![\w/\\(=@+-]|\.\w|:\S)"
# Such as `Admin@123`, `winter2026!`, `Maple&River73` or `Blue_Heron_204`.
_CHOSEN_BY_A_PERSON = r"""(?x)
    [A-Za-z]{3,16}[0-9]{2,8}[!@#]{1,3}[A-Za-z]{0,8} | [A-Z][A-Za-z]{2,15}[@!*$%^&][0-9]{3,8}[!@#]?
    | [A-Z][a-z]{2,12}(?:[!@#$%^&*_.-][A-Z][a-z]{2,12}){1,3}[!@#$%^&*_.-]?[0-9]{2,4}[!@#]?
    """
_ASSIGNED = r"""[=:][ ]?["']?([A-Za-z0-9][\w+:-]{19,200}=*)(?![\w/.@(-])"""
_VARIABLE = r"(?<![\w-])[A-Z][A-Z0-9]*(?:_+[A-Z0-9]+)+(?=[ ]?$)"
_HARMLESS_NAME = r"""(?x)(?:^|_)(?:
    \w*ID|IDS|SHA\d*|MD5|\w*HASH|\w*SUM|DIGEST|COMMIT|REF|REV|REVISION|HEAD|VERSION|TAG|BUILD|IMAGE|BRANCH|NAME|PUBLIC|PUB
    |PUBLISHABLE|SITE|FINGERPRINT|THUMBPRINT|ADDRESS|CONTRACT|WALLET|ARN|URL|URI|HOST|BUCKET|MODEL|TENANT|PROJECT|ACCOUNT
    |ETAG|NONCE|CURSOR|TRACE\w*|CHARS|CHARSET|ALPHABET|GPG|CACHE|PREFIX|NAMESPACE|TREE|BLOB|AT|TIME|DATE
    )(?:_|$)"""
_HEADING = r"(?:password|passwd|pwd|api[_ ]?key|secret|密码|密钥)(?=[ ]{0,40}[,|\t\r\n])"
_BLANK = 5  # Characters from the end of a line to the next value, over a blank line.
_WIDTH = 200


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the spans of such secrets."""
    if any(digit in text for digit in "0123456789"):
        yield from _beside_a_login(text, lower)
    if "_" in text:
        yield from _in_variables(text)
    if "\n" in text and any(word in lower for word in ("passw", "pwd", "api", "secret", "密")):
        yield from _in_columns(text, lower)


def _beside_a_login(text: str, lower: str) -> Iterator[Span]:
    for start, end in _stretches(lower):
        for found in re.compile(_CANDIDATE, re.ASCII).finditer(text, start, min(end + 40, len(text))):
            before = lower[max(0, found.start() - _REACH) : found.start()].rpartition("\n")[2]
            if found.start() < end and _reads_as_password(found[0], before) and not _is_explained(before):
                yield found.span()


def _stretches(lower: str) -> Iterator[Span]:
    """Yield the parts of a text that are near a word of logging in, without overlaps."""
    places = []
    for word in _WORDS:
        at = lower.find(word)
        while at >= 0:
            places.append(at)
            at = lower.find(word, at + 1)
    passed = 0
    for at in sorted(places):
        near = max(0, at - _REACH)
        start = max(passed, near, lower.rfind("\n", near, at) + 1)
        line_end = lower.find("\n", at, at + _REACH)
        # A value often has the next line to itself.
        passed = at + _REACH if line_end < 0 else line_end + _BLANK
        yield start, passed


def _reads_as_password(value: str, before: str) -> bool:
    if value.isalnum():
        return is_noise(value) and is_random(value)
    if re.fullmatch(r"[\w.-]+", value) and not re.search(r"pass|login|sudo|密", before):
        return False  # It may as well be a title, such as `Annual_Report_2024`.
    is_part_of_a_name = re.search(r"[$&_.-]|[@#][0-9a-f]+$|%[0-9A-F]{2}", value)
    return bool(re.fullmatch(_CHOSEN_BY_A_PERSON, value)) or (is_random(value) and not is_part_of_a_name)


def _is_explained(before: str) -> bool:
    """Tell whether the text before a value makes it an id, a field of its own, or part of a path."""
    is_next_argument = before.endswith((', "', ", '"))
    return bool(
        (re.search(HARMLESS, before) and not is_next_argument)
        or re.search(r"""(?:\w["']: ?["']|\w=|[/.]\S*/|://\S*)$""", before)
    )


def _in_variables(text: str) -> Iterator[Span]:
    for found in re.finditer(_ASSIGNED, text, re.ASCII):
        value = found[1]
        name = re.search("[A-Za-z0-9]{20}", value) and re.search(
            _VARIABLE, text[max(0, found.start() - _REACH) : found.start()]
        )
        if name and is_random(value) and not (re.search(_HARMLESS_NAME, name[0]) or stands_in(value)):
            yield found.span(1)


def _in_columns(text: str, lower: str) -> Iterator[Span]:
    """Yield the cells under a heading such as `password`, in a table or in CSV."""
    passed = 0
    for heading in re.finditer(_HEADING, lower):
        start = lower.rfind("\n", max(0, heading.start() - _WIDTH), heading.start()) + 1
        at = lower.find("\n", heading.end(), heading.end() + _WIDTH) + 1
        if start < passed or not at or heading.start() - start > _WIDTH:
            continue
        separator = max("|,\t", key=text[start:at].count)
        names = text[start:at].split(separator)
        if len(names) < 2 or not all(re.fullmatch(r"\s*[\w.-]*(?: \w+)?\s*", name) for name in names):
            continue
        column = text.count(separator, start, heading.start())
        for row in re.compile(r".+\n?|\n").finditer(text, at):
            cells = row[0].split(separator)
            if len(cells) == len(names):
                value = cells[column].strip(" \r\n`\"'")
                if re.fullmatch(r"(?=.*[0-9])(?=.*[A-Za-z])[!-~]{6,200}", value) and not stands_in(value):
                    begins = row.start() + sum(len(cell) + 1 for cell in cells[:column]) + cells[column].index(value)
                    yield begins, begins + len(value)
            elif not re.fullmatch(r"[-+|:\s]+", row[0]):  # A rule or a blank line does not end the table.
                break
            passed = row.end()
