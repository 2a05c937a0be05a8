"""This module finds the values that are named as secrets, in code, in settings and in English or Chinese sentences.

The name says how much the value must look like a secret. Almost anything may be a password, but `SORT_KEY` is one only
if its value reads as random.
"""

import re
from collections.abc import Iterator

from . import Span
from .names import KEY, PASS, PASSWORD, SECRET, names_in
from .values import HARMLESS, could_be_password, is_code, is_ordinary, is_random, stands_in, words_of

# What may stand between a name and its value.
_ASSIGNS = r"""(?x)
    (?:\\?["'`]|\*\*)?\]? (?:[ ]?\([\w ,.-]{1,30}\))? (?:[ ]?:[ ]?&?(?:str|[Ss]tring|SecretStr)(?=[ ]?=)|[ ]string(?=[ ]=))?
    [ \t]{0,30} (?P<sign>=>|:=|\?=|[:=](?![:=])|\uff1a|(?:->|\u2014|\u2192)(?=[ ])) (?:\*\*(?=[ ]))? [ \t]{0,30}
    """
_HOLDS = r"""(?x)
    (?:[ ]\w+="[^"]{0,40}"){0,3}>\s{0,30}(?:<!\[CDATA\[)?(?=[^<\n]{1,200}(?:\]\]>)?\s{0,30}</)          # <password>…</password>
    | </key>\s{0,30}<string>
    | \\?["']?,?\s{1,30}\\?["']?value\\?["']?[ ]?[:=][ ]?                   # name: PASSWORD, value: …
    | \\?["'][ ]?\)?[ ]?(?:,|\|\||\?\?|or)[ ]?(?=\\?["'][^"'\n]{1,200}["'][ ]?[);])   # define('PASSWORD', '…')
    | \((?=\\?["'][^"'\n]{1,200}["']\))                                     # setPassword("…")
    """
_SAYS = r"""(?xi)
    (?:[ ](?:for|of|to|on|in)(?:[ ][\w.@'-]{1,30}){1,5}?)?
    (?:[ ](?:is|was|are|(?:is[ ]|was[ ]|has[ ]been[ ])?(?:re)?(?:set|changed)[ ]to|to|should[ ]be|will[ ]be)|'s)(?:[ ](?:now|still|just|actually|simply))?:?[ ]|(?:[ ](?:for|of|to|on|in)(?:[ ][\w.@'-]{1,30}){1,5}?):[ ]
    """
_SAYS_IN_CHINESE = r"[ ]?(?:[(（][^\n)）]{1,20}[)）])?(?:已经?|我|都|也|就|还|默认|现在|统一){0,2}(?:(?:[改换換设設]|设置|修改|重置|更新)[成为為]了?|[是为為]|如下)[:：]?[ ]?"
_NEAR = 48
_REACH = 500  # A value is judged by what lies this near to its name.
_QUOTED = r"""[bruN@]?(\\?["'`]|\*\*)((?:(?!\1)[^\n]){1,400})\1"""
_BARE = r"""(?:(?!\\[nrt"]|</|\]\]>|&\w+=)[!#-&(-+\--:<-_a-~]|[,;](?=[\w!@#$%^&*]{1,30}(?![\w=:]|[ ]\w+=)))+"""


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the spans of such values."""
    passed = 0
    for start, end, kind in sorted(names_in(text, lower)):
        if end > passed and (span := _value(text, start, end, kind) or _nearby(text, start, end, kind)):
            passed = span[1]
            yield span


def _value(text: str, name_start: int, name_end: int, kind: str) -> Span | None:
    """Return the span of the value that follows a name, if it is a secret."""
    name, rest = text[name_start:name_end], text[name_end : name_end + _REACH]
    start, how = _link(name, rest)
    if not how:
        return None
    if how == "beside" and (name == "passwd" or name.startswith(".")):
        return None  # It is a command, or a field in a template.
    start += rest.startswith(("“", "（", "「", "‘", "【"), start)
    if quoted := re.match(_QUOTED, rest[start:]):
        is_secret = _is_secret_in_quotes(quoted[2], name, kind, how)
        return (name_end + start + quoted.start(2), name_end + start + quoted.end(2)) if is_secret else None
    start += rest.startswith(("'", '"'), start) and how != "beside"  # The closing mark may have been cut off.
    bare = re.match(_BARE, rest[start:])
    if not bare:
        return None
    if bare[0].endswith("..."):
        return None
    value = bare[0].rstrip(".,;:?\\")
    while value.endswith((")", "}", "]")) and sum(map(value.count, ")}]")) > sum(map(value.count, "({[")):
        value = value[:-1].rstrip(".,;:")
    after = rest[start + len(value) :]
    if not _is_secret(value, name, kind, how, after):
        return None
    if bare.end() + start == _REACH and (whole := re.compile(_BARE).match(text, name_end + start)):
        return whole.span()
    # The words of a passphrase, or the groups of an app password, fill the rest of their line.
    more = re.match(r"(?: [a-z]{3,12}){3,23}(?=\.?(?:[\r\n]|$))", after) if value.isalpha() else None
    return name_end + start, name_end + start + len(value) + (more.end() if more else 0)


def _nearby(text: str, name_start: int, name_end: int, kind: str) -> Span | None:
    """Return the span of a value later in a name's sentence that could hardly be anything but the secret."""
    rest = text[name_end : name_end + _REACH]
    if rest.startswith(("/", "(", "[")) or re.match(r"\.\w", rest) or text[name_start - 1 : name_start] == "/":
        return None  # The name is part of a path or an expression.
    for found in re.finditer(r"[A-Za-z0-9!@#%^*_+/~-]{8,}=*|(?<![:\r])\r?\n|\\n|[.;?][ ]|\u3002", rest):
        value, before = found[0], rest[: found.start()]
        if found.start() > _NEAR or len(value) < 8:
            break
        if value.isalpha() and (value.islower() or value.istitle()):
            continue
        if re.search(HARMLESS, before.lower()) or re.search(r"(?:\w=|\w[.\\]|://\S*|\w[\"']: ?[\"'])$", before):
            continue  # It has a name of its own, or is part of something longer.
        if re.match(r"[.(]\w", rest[found.end() :]) or stands_in(value):
            continue
        if could_be_password(value) if kind in (PASSWORD, PASS) else _could_be_key(value, kind):
            return name_end + found.start(), name_end + found.end()
    return None


def _could_be_key(value: str, kind: str) -> bool:
    is_hash = re.fullmatch(r"[0-9a-f-]+", value) or re.match(r"[a-z]{2,8}[_-]", value)
    return (
        len(value) >= 24
        and not (is_hash and kind == KEY)
        and value.count("/") < 3
        and is_random(value)
        and bool(re.search("[A-Za-z0-9]{12}", value))
    )


def _link(name: str, rest: str) -> tuple[int, str]:
    """Return where a value begins in the text after its name, and how the two are linked, if they are."""
    if found := re.match(_ASSIGNS, rest):
        if not rest[found.end() :].startswith(("\n", "\r", ">-", "|\n", "|-")):
            is_tight = found["sign"] == "=" and " " not in found[0]
            return found.end(), "=" if is_tight else ":" if found["sign"] in ":：" else "code"
        # The next line may as well be the next setting.
        next_line = re.match(
            r"[>|]?-?\s{1,40}(?:```\w*\s+)?(?![A-Z_]{2,60}=|[a-z_.]{2,60}[=:])(?=\S+[ ]*(?:[\r\n]|$))",
            rest[found.end() :],
        )
        return (found.end() + next_line.end(), "beside") if next_line else (0, "")
    if found := re.match(_HOLDS, rest):
        return found.end(), "argument" if found[0].rstrip().endswith(("(", ",")) else "="
    if found := re.match(_SAYS, rest) or (None if rest[:20].isascii() else re.match(_SAYS_IN_CHINESE, rest)):
        return found.end(), "sentence"
    found = re.match(r"[ ]?\|[ ]|[ ]-[ ]|[ \t]{1,30}" if name.isascii() else " ?", rest)
    is_option = name.startswith("-") or name in ("requirepass", "masterauth")
    return (found.end(), "option" if is_option else "beside") if found else (0, "")


def _is_secret_in_quotes(value: str, name: str, kind: str, how: str) -> bool:
    if (
        len(value) < 4
        or value != value.strip()
        or (value.startswith(("+", ",", ").")) and " " in value)
        or stands_in(value)
    ):
        return False
    words = value.lower().split()
    if len(words) > 1 or not value.isascii():
        # Next to such a name there is often a label or a message, and those speak of the secret.
        speaks = re.search(
            r"(?i)\b(?:pass\w+|token|key|required|invalid|must|please|enter|characters)\b|密|请|[{}(=]|\.$", value
        )
        return (
            kind in (PASSWORD, SECRET)
            and how != "beside"
            and not speaks
            and (value.isascii() or any(map(str.isdigit, value)))
        )
    if value[0] in "$" or not (is_ordinary(value) or _repeats_name(value)):
        if kind == PASSWORD:
            if how == "argument" and words_of(value)[:1] == words_of(name)[:1]:
                return False  # It is the next in a list of fields.
            return (
                how not in ("beside", "argument") or not _is_identifier(value) or (how == "beside" and name.isupper())
            )
        return _is_secret_key(value, name, kind, is_literal=how not in ("beside", "argument", "sentence"))
    return False


def _is_secret(value: str, name: str, kind: str, how: str, after: str) -> bool:
    """Tell whether a value without quotation marks is a secret. `after` is the text that follows it."""
    if len(value) < 4 or is_ordinary(value) or stands_in(value) or is_code(value) or _repeats_name(value):
        return False
    if kind != PASSWORD:
        if how in ("beside", "sentence") and re.search(r"[/\\:].*[._-]|\.[a-z]{2,4}$|[(\[]", value):
            return False  # It is a path or a call that happens to follow the word.
        return _is_secret_key(value, name, kind, is_literal=how == "=" and name.isupper())
    if how == "beside":
        if value.startswith("("):
            return False  # It explains the word.
        is_mixed = bool(re.search("[0-9]", value)) and (
            not value.isdigit() or not name.isascii() or name in ("PIN", "passcode")
        )
        is_mixed |= value.isalpha() and is_random(value)
        return is_mixed and len(value) >= 6 and not re.search(r"\.[a-z]{1,4}(?::|$)|^[v(]?\d+[.-]\d", value)
    if not _is_identifier(value):
        return not re.fullmatch(r"\d+[-.+]\d*[a-z]*|[A-Za-z]+(?:[/'|][A-Za-z]+)+", value)
    if re.match(r"(?: [a-z]{3,8}){11}", after) and name.lower().endswith(("phrase", "mnemonic", "助记词")):
        return True
    if how in ("=", "option"):
        return not after.startswith((",", ")")) or name.isupper()  # Otherwise it is a variable in a call.
    if how == "code":
        # In code it would be a variable. Settings have the same form, but their values are seldom so short.
        is_setting = name.isupper() or (len(value) >= 12 and not after.strip(" ")[:1].strip())
        return is_setting and value.islower() and value.isalpha()
    # A plain word is a password only where its clause ends. Otherwise a sentence or a type goes on.
    if how == ":":
        is_last = re.match(r"[ ]*(?:[\r\n#]|\\n|$)|[^\0-\x7f]|(?: [a-z]{4}){3}(?:\n|$)", after)
        return bool(is_last) and len(value) >= 5 and ("_" not in value or name.isupper())
    if (
        len(value) == 4
        and re.match(r"(?: [a-z]{4}){3}\.?(?:\n|$)", after)
        and is_random(value + after[:15].replace(" ", ""))
    ):
        return True  # It is an app password, in four groups.
    if name.lower().endswith(("phrase", "mnemonic", "助记词")):
        return not re.match(r"[^\n.]*\b(?:to|than|the|an?|and|of|for|that|you|it)\b", after)
    return len(value) >= 6 and bool(re.match(r"[ ]?(?:[\r\n.,;)]|$|[^\0-\x7f])| (?:and|if|but|for) ", after))


def _is_secret_key(value: str, name: str, kind: str, *, is_literal: bool) -> bool:
    """Tell whether the value of a secret, a token or a key is one. `is_literal` says that it cannot be a variable."""
    if kind == KEY:
        # The key of a map or a cache is often an id, a path or a hash with a label.
        is_plain = name.lower() == "key" and re.match(r"[0-9a-f]{8}-|[a-z0-9]{1,12}[:/_-]|[^\w+/]", value)
        return len(value) >= 16 and not is_plain and is_random(value) and not re.search(r"\.[a-z]{2,4}$|^ssh-", value)
    if kind == PASS:
        is_mixed = re.search(r"[A-Za-z][\d!@#%^]|\d[A-Za-z]{3}|^[A-Z][a-z]+[_.-]\d{3}", value) and not re.search(
            r"(?i)^test|[(=]", value
        )
        return len(value) >= 6 and (bool(is_mixed) or is_literal)
    if len(value) < 8:
        return False
    has_symbol = bool(re.search(r"[A-Za-z0-9][!@#%^&*$]+[A-Za-z0-9]|[0-9][!@#]", value))
    if is_random(value) or has_symbol:
        return True
    has_number = bool(re.search(r"[A-Za-z][0-9]{3}", value))
    return (kind == SECRET and (is_literal or has_number)) or (is_literal and (name.isupper() or has_number))


def _is_identifier(value: str) -> bool:
    is_mixed = "_" in value and not (value.islower() or value.isupper() or value.startswith("_"))
    return bool(re.fullmatch(r"[A-Za-z_]+", value)) and (value.islower() or not (is_mixed or is_random(value)))


def _repeats_name(value: str) -> bool:
    """Tell whether a value is itself the name of a secret, as in `password=db_password` or `"header": "x-api-key"`."""
    words = words_of(value)
    is_name = bool(re.fullmatch(r"[A-Za-z_.:/-]+", value)) and bool(words)
    return is_name and words[-1] in ("password", "passwd", "pwd", "pass", "pw", "token", "key", "hash", "name", "field")
