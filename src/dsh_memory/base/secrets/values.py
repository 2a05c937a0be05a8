"""This module tells what a value looks like: random characters, words, or something that stands in for a secret."""

import re

# What is said about a password or stands in its place. A plain word that is not here may be the password itself.
_ORDINARY = frozenset(
    """
    none null nil true false undefined nan void empty blank unset yes off auto default string str text varchar char
    bytes bool boolean int integer number any object optional unknown secretstr hash env file prompt stdin input field
    value name type same other both here there above below again now later too also still always never not that this
    these those what which where when with without from into your mine ours yours theirs the and for wrong right correct
    incorrect invalid valid weak strong short long fine good bad okay safe unsafe secure insecure plain plaintext
    cleartext clear hidden shown known given taken written sent kept lost gone set reset read built made found stolen
    broken forgotten chosen stale old new random unique public private present absent mandatory necessary sensitive
    different identical simple complex enough ready visible local global static dynamic temporary permanent null needed
    required redacted omitted masked example placeholder todo tbd fixme changeme password passwd pwd pass passphrase
    secret token key apikey credentials include omit inherit write bearer basic error success failure done skip test
    minimum maximum min max length must should will can may only just please enter use see ask check
    """.split()
)
_IN_OTHER_LANGUAGES = ("passwort", "kennwort", "wachtwoord", "senha", "parola", "haslo")
_PLACEHOLDER = (
    r"(?i)\byour|your[_-]|[_ -]here$|x{4}|\*{3}|\.{3}|placeholder|redacted|change[_ -]?(?:me|this)|replace[_ -]?(?:me|with)"
    r"|^(?:insert|paste|enter|example|dummy|fake|mock|sample|some|my)[_ -][a-z_ -]+$|^(.)\1+$"
)
_REFERENCE = r"""(?xa)
    \$[{(] | \$(?:env:\w+|[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?|[A-Z][a-z][A-Za-z]*|\d)(?:$|[-/.:\[\\]) | [#%]?\{[{\w.\[\]'" ]*(?:\}|$) | \{[{%]
    | <[\w /.-]*(?:>|$) | %(?:\w+%|\(\w+\)s|[a-z])$ | \[(?:[A-Za-z _]*\]|$) | \(\(?[a-z _-]*(?:\)|$) | !(?:Ref|Sub|GetAtt|ImportValue)$ | (?:required|nullable|sometimes)\| | [:@&*!?]{1,2}[a-z_.]+(?:[A-Z][a-z]{2,})*$
    | (?:~|\.\.?|[A-Za-z]:)[/\\] | /[a-z._][a-z0-9._-]*(?:/|$) | --?[a-z][a-z-]*(?:=|$) | [a-z][a-z+]{1,12}:// | (?:arn|env|file|vault|ssm):
    | \| | sha256/ | [a-z]+(?:\.[A-Za-z]+){2,}@[0-9a-f]+$ | 0x[0-9a-fA-F]{40}$ | (?:Read|Get|New|Convert\w*|Import|Invoke)-[A-Z][A-Za-z]+$
    | [A-Z][A-Z0-9]*(?:_[A-Z]+\d?)+$ | __\w+__$ | [\w/.-]+\.(?:txt|json|pem|key|ya?ml|env|p12|pub|py|[jt]s|go|md)$
    """
# Random characters after one of these words are an id or a hash.
HARMLESS = r"(?:\b(?:commit|sha\d*|md5|hash|digest|checksum|fingerprint|integrity|public|pub|request|trace|session|in|at|of|from|page|next|branch|version|etag|nonce|boundary|contract|address)|id|ssh-\w+|提交|哈希|指纹|地址)(?: is|[ ]?[是为為])?\W{0,6}$"
_UNSPEAKABLE = "[^aeiouy]{6}|q[^uil]|j[^aeious]|v[^aeiouysg]|z[^aeiouyzhl]|[^aeiouyn]x[^aeiou]|^[^aeiouy]{4}"
_CODE = r"(?a)[&*]?[A-Za-z_]+(?:\d{1,3}[a-z_]*)?(?:(?:[?!]?\.|::|->)[A-Za-z_]+\d{0,3})*(?:[(\[<{](?:[\w\"'$&()\[\]{}]|$)|(?:\??\.|::|->)[A-Za-z_]+\d?!?$)"


def words_of(name: str) -> list[str]:
    """Return the words and numbers of an identifier in lower case: `AWSSecret_2` gives aws, secret and 2."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+", name)]


def is_random(value: str) -> bool:
    """Tell whether a value reads as random characters, unlike `retry_v2`, `base64-encoded` or `parseHTTP2Frame`."""
    for part in re.findall(r"[A-Za-z0-9]{8,}", value):
        words = words_of(part)
        spoken = sum(len(word) for word in words if _can_be_spoken(word))
        if not part.isdigit() and (
            spoken < len(part) * (0.6 if len(words) < 5 else 0.72) or len(words) > 5 + spoken / 6
        ):
            return True
    # Short groups, as in a licence key, are random only when taken together.
    groups = re.findall(r"[A-Za-z0-9]+", value)
    return sum(len(words_of(group)) > 2 and not group.isalpha() for group in groups) >= 2 and len(value) >= 12


def is_noise(value: str) -> bool:
    """Tell whether all of a value is random letters of both cases, with or without digits, as Base64 is."""
    words = words_of(value)
    upper, lower = sum(map(str.isupper, value)), sum(map(str.islower, value))
    is_mixed = min(upper, lower) >= len(value) / 7 and len(words) >= len(value) / 5
    return is_mixed and sum(len(word) for word in words if len(word) > 3 and _can_be_spoken(word)) < len(value) * 0.5


def _can_be_spoken(word: str) -> bool:
    if word in ("http", "https", "html", "xml", "sql", "jwt", "ssl", "tls", "ssh", "id", "db", "is", "to", "by", "of"):
        return True
    return 3 <= len(word) <= 30 and bool(re.search("[aeiouy]", word)) and not re.search(_UNSPEAKABLE, word)


def could_be_password(value: str) -> bool:
    """Tell whether a value with no other sign reads as a password, such as `Winter2026!` or `x7Kq2mPz`."""
    if len(value) > 64 or "/" in value or not (re.search("[0-9]", value) and re.search("[A-Za-z]", value)):
        return False
    if re.fullmatch(r"[0-9a-f-]+|\d[\dT:Z-]+|#\w+", value) or is_ordinary(value):
        return False
    return bool(re.search(r"[A-Za-z0-9][!@#%^*]", value.rstrip("*"))) or is_random(value)


def is_ordinary(value: str) -> bool:
    """Tell whether a value is an everyday word, or a few of them with hyphens, such as `None` or `bcrypt-hashed`."""
    word = value.lower().strip("*_?!")
    if word in _ORDINARY or word in _IN_OTHER_LANGUAGES:
        return True
    if is_random(value) and value.isalpha():
        return False
    last = word.rpartition("-")[2]
    endings = ("ed", "ing", "ly", "able", "ible", "tion", "ive", "less", "ment")
    is_technical = re.fullmatch(
        r"(?:base|sha-?|md|utf-?|aes-?|argon|u?int|pbkdf|oauth|[hr]s)\d{1,3}(?:id|url)?|\d+-?(?:bit|char|byte|digit)[a-z]*|[bs]crypt",
        word,
    )
    return (
        bool(is_technical)
        or (last.isalpha() and last.endswith(endings))
        or ("-" in word and last in _ORDINARY and word.replace("-", "").isalpha())
    )


def stands_in(value: str) -> bool:
    """Tell whether a value only stands for a secret, as a variable, a path or a placeholder does."""
    if "[redacted" in value or "…" in value or value in ("密码", "密碼") or not any(map(str.isalnum, value)):
        return True
    if (
        len(value) >= 24
        and not re.match(r"[$<{]|sha\d+[/-]|(?:/[a-z]+){2}|[a-z]+\.[a-z]+\.", value)
        and "://" not in value
        and is_random(value[-16:])
        and len({*value[-16:]}) > 5
    ):
        return False  # A long key has `xxxx` or a leading slash now and then.
    return bool(re.match(_REFERENCE, value) or re.search(_PLACEHOLDER, value))


def is_code(value: str) -> bool:
    """Tell whether a value without quotation marks is an expression, such as `self.token` or `load(path)`."""
    found = re.match(_CODE, value)
    if not found:
        return False
    # A password may have a dot or a bracket too, but then it seldom begins with a word.
    first = re.split(r"\W", found[0].lstrip("&*"))[0]
    is_spelled_with_digits = re.search(r"[A-Za-z][0134][a-z]", first) and not re.search(
        r"(?i)[(\[]|pass|pw|key|token|secret", value
    )
    return (
        not is_spelled_with_digits
        and ((first.islower() and (first.isalpha() or value[len(first) :].startswith("("))) or not is_random(first))
        and not re.search(r"[!@#%^]\w|\d!$", value)
    )
