"""This module finds the words and identifiers that name a secret, and tells which kind each names."""

from collections.abc import Iterator
from functools import lru_cache

from .values import words_of

PASSWORD, SECRET, TOKEN, KEY = "password", "secret", "token", "key"
PASS = "pass"  # By itself this word is more often what a test does.

_ENGLISH = ("pass", "pw", "psk", "pin", "_pat", "pat ", "pat:", "code:", "code is", "phrase", "sk:", "sk=", "sk：", "secret", "token", "key", "auth", "cred", "sess", "sid", "salt", "pepper", "hmac", "mnemonic", "cookie")  # fmt: skip
_CHINESE = dict.fromkeys(
    ("密码", "密碼", "口令", "授权码", "助记词", "パスワード", "비밀번호"), PASSWORD
) | dict.fromkeys(("密钥", "密鑰", "秘钥", "私钥", "金鑰", "令牌", "凭证", "凭据"), TOKEN)
# Words that may follow in a name and leave its meaning, as in `SECRET_KEY_BASE` and `password_prod`.
_SUFFIXES = "base value str string data hex b prod production dev staging test live old new plain raw confirm confirmation v".split()  # fmt: skip
_SECRET_KEYS = "api access secret private app master encryption signing license licence auth client account subscription shared admin service".split()  # fmt: skip
_PLAIN_KEYS = "public pub publishable cache sort partition primary foreign idempotency row object s host site page next continuation cursor dedup lock project session message".split()  # fmt: skip

_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
_SIGNS = frozenset("0123456789=:：>\"'`")
_OTHER_KEYS = "auth authorization credential credentials cookie salt pepper hmac sid phpsessid jsessionid".split()
_PHRASES = {("recovery", "code"), ("backup", "code"), ("access", "code"), ("seed", "phrase"), ("recovery", "phrase"), ("key", "material")}  # fmt: skip


def names_in(text: str, lower: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the kind of each name of a secret."""
    ends = set()
    for word in _ENGLISH:
        at = lower.find(word)
        while at >= 0:
            tail = lower[at : at + 60]
            end = at + len(tail) - len(tail.lstrip(_LETTERS))
            if end not in ends and _may_have_value(lower[at:end], text[end : end + 100]):
                ends.add(end)
                head = lower[max(0, at - 60) : at]
                start = at - len(head) + len(head.rstrip(_LETTERS + "."))
                if kind := _kind(text[start:end], lower[max(0, start - 14) : start]):
                    yield start, end, kind
            at = lower.find(word, end)
    if not text.isascii():
        for word, kind in _CHINESE.items():
            at = text.find(word)
            while at >= 0:
                if _may_have_value("password", text[at + len(word) : at + 100]):
                    yield at, at + len(word), kind
                at = text.find(word, at + 1)


def _may_have_value(word: str, rest: str) -> bool:
    """Tell, without a pattern, whether a value can follow a name. Most names are only spoken of."""
    if rest.startswith(".") and rest[1:2].isalpha():
        return False
    line = rest.partition("\n")[0]
    if not _SIGNS.isdisjoint(line) or (not line.strip() and rest.strip()):
        return True
    words = line.encode("ascii", "replace").replace(b"?", b" ").split()
    if word.startswith(("passw", "passp", "passc", "pw", "phrase")) or (word == "pass" and len(words) == 1):
        return bool(words)
    return any(len(each) >= 8 and not (each.islower() or each.istitle()) for each in words)


@lru_cache(maxsize=4096)
def _kind(name: str, before: str) -> str | None:
    """Return what kind of secret an identifier names, if any. `before` may hold its first word, as in "API key"."""
    words = words_of(name)
    while len(words) > 1 and (words[-1] in _SUFFIXES or words[-1].isdigit()):
        words.pop()
    if "public" in words and words[-1] in ("key", "token") and "key" in words:
        return None
    last, earlier = words[-1], words[:-1] or words_of(before)[-1:]
    previous = earlier[-1] if earlier else ""
    if last.endswith(("password", "passwd", "passphrase", "passcode", "pwd", "pw")) or last in ("psk", "mnemonic"):
        return PASSWORD
    if last.endswith("pass") and last not in ("bypass", "compass", "surpass"):
        if before.endswith(("--- ", "% ")) or previous in (
            "all",
            "first",
            "second",
            "render",
            "should",
            "tests",
            "battle",
            "season",
        ):
            return None
        return PASSWORD if len(words) > 1 or name.lower() != "pass" else PASS
    if last.endswith(("secret", "apikey", "accesskey", "secretkey", "appkey")):
        return SECRET
    if last.endswith(("token", "key")):
        if name == "key" and before.endswith('"'):
            return None  # In JSON, ours included, this is nearly always the key of a record.
        if name == "key" and previous in ("rsa", "dsa", "eddsa", "ecdsa", "gpg", "pgp"):
            return None  # What follows is its fingerprint. The key itself is known by its shape.
        if previous in _PLAIN_KEYS and (last, previous) != ("token", "session"):
            return None
        if last.endswith("token"):
            return TOKEN
        return SECRET if previous in _SECRET_KEYS else KEY
    if last in _OTHER_KEYS:
        return KEY
    if (previous, last) in _PHRASES:
        return PASSWORD
    if last == "pin" and len(words) > 1 and previous not in ("user", "admin", "card", "sim", "token", "so"):
        return None  # It is a pin of a chip.
    return {"PIN": PASSWORD, "SK": KEY, "PAT": TOKEN}.get(name.rpartition("_")[2])
