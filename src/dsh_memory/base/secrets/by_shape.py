"""This module finds the secrets that can be told by themselves: private keys, known prefixes, random characters."""

import re
from collections.abc import Iterator

from . import Span
from .values import HARMLESS, is_noise, is_random

_PREFIXES = tuple(
    """
    sk- sk_ sk. rk- rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt- gldt- glcbt- gloas- glsa_ glc_ GR1348941
    npm_ pypi- hf_ api_org_ sb_secret_ sbp_ whsec_ gsk_ lsv2_ xai- pplx- r8_ nvapi- tvly- fw_ csk- pcsk_ jina_ tgp_v1_
    xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxp- xoxr- xoxs- xapp- SG. ya29. GOCSPX- AIza AQVN LTAI AKID AKLT ABSK
    shpat_ shpca_ shppa_ shpss_ sq0atp- sq0csp- EAAA EAAB EAAC EAAG dop_v1_ doo_v1_ dor_v1_ dckr_pat_ dp.pt. dp.st. dp.sa.
    hvs. hvb. hvr. lin_api_ lin_oauth_ ntn_ figd_ PMAK- NRAK- NRII- ATATT ATBB ATCTT pul- pscale_ sntrys_ sntryu_ squ_ sqp_
    sqa_ rubygems_ xkeysib- xsmtpsib- tskey- fo1_ fm2_ nfp_ rnd_ vcp_ napi_ phx_ ops_ CCIPAT_ CFPAT- bkua_ AKCp cmVmdGtu dt0c01.
    AGE-SECRET-KEY- sl. re_ key- secret_ HRKU- waka_ tfp_ pnu_ sgp_ cio oy2 dapi
    """.split()
)
# These need no test of randomness, or have no fixed beginning.
_WHOLE = r"""(?xa)
    (?:AKIA|ASIA|ABIA)[A-Z0-9]{16}\b                            # Amazon
    | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w.-]*(?<!\.)                   # JSON Web Tokens
    | SK[0-9a-f]{32}\b | [0-9a-f]{32}-us\d\d?\b                 # Twilio, Mailchimp
    | [MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}                   # Discord
    | [0-9a-f]{32}\.[A-Za-z0-9]{16}\b | \w{14}\.atlasv1\.[\w-]+ # Zhipu, Terraform
    | pat[A-Za-z0-9]{14}\.[0-9a-f]{64} | [\w.-]{3}\dQ~[\w.~-]{30,} # Airtable, Microsoft Entra
    """
# Many services say in a key what it is, as in `acme_live_…` or `acme-pat-…`.
_SELF_NAMED = r"(?ai)(?!pk_|pub)(?:[a-z0-9]{1,12}[_-]){1,2}(?:live|prod|pat|sk|key|token|secret|api)[_-]([a-z0-9]{20,})"
_PRIVATE_KEY = r"""(?x)
    -{4,5}[ ]?BEGIN[A-Z0-9 ]{0,30}PRIVATE[ ]KEY[A-Z ]{0,10}-{4,5}
    (?: (?:[A-Za-z0-9+/=\s\\:,."'>#]|-(?!---))*+ -{4,5}[ ]?END[A-Z0-9 ]+-{4,5} | (?:(?:\s|\\[rn])*+[A-Za-z0-9+/=]{16,})+ )
    """
# Hexadecimal digits, or fewer characters, may as well be a hash or an id. They count when one of these words is near.
_NEAR = r"(?<![a-z])(?:(?:api|access|secret|license|licence|this|my|new|the)[ _-]?key|token|secret|password|credential|sk)s?(?![\w./(-])|密钥|密鑰|秘钥|令牌|密码|login $"
_CALLED = r"[`'\" ]*(?:is |as |for |into |<-|\(|#|//|\||这?是|，)"  # What follows says what it is.
_ID = r"(?-i:/?[a-z]{4,}/)|0x|ssh-|AAAA[BCE]|sha\d+/|(?:sha\d*|pk|pub|id|msg|req|resp|call|toolu|srvtoolu|chatcmpl|file|run|cs|pi|evt|test|rs|fc|[0-9a-f]{8})[_-]"
_PUBLIC = r"(?:\b|_)(?:ids?|pub|public\w*|sheet|spreadsheet|doc|folder|address|wallet|cid|cursor|site_?key|base64|sha\d+|\w*sum|ssh)(?:\b|_)|\b[a-z]\d:$|地址|公钥"
_REACH = 48


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the spans of such secrets."""
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in re.finditer(_PRIVATE_KEY, text))
    passed = 0
    for found in re.finditer(r"[A-Za-z0-9_.~+/-]{20,}", text):
        is_plain = not any(map(found[0].__contains__, "0123456789")) and sum(map(str.isupper, found[0])) < 6
        if is_plain and not found[0].startswith("sk-"):
            continue  # It is a path or a name, as nearly all are.
        start = found.start() + (text[found.start() - 1 : found.start() + 1] in ("\\n", "\\t"))
        for part in re.compile(r"[A-Za-z0-9_.~-]{20,}").finditer(text, start, found.end()):
            if part.start() >= passed and (end := _end_of_known(text, part.start(), part[0].rstrip("."))):
                passed = end
                yield part.start(), end
        run = text[start : found.end()].rstrip(".")
        if start >= passed and (_is_unexplained(text, lower, start, run) or _is_said_to_be_secret(lower, start, run)):
            yield start, _with_rest(text, start + len(run))


def _with_rest(text: str, end: int) -> int:
    """Return where a key ends if it goes on in Base64."""
    rest = re.compile(r"(?:[+/][A-Za-z0-9_+/-]{8,})?(?:=+(?:[0-9A-Z]{8}\b)?)?").match(text, end)
    return rest.end() if rest else end


def _end_of_known(text: str, start: int, run: str) -> int:
    """Return where a key of a known shape ends, or 0 if there is none at this place."""
    if whole := re.match(_WHOLE, run):
        return start + whole.end()
    is_telegram = start > 8 and text.startswith(":AA", start - 1) and text[start - 9 : start - 1].isdigit()
    return _with_rest(text, start + len(run)) if is_telegram or _has_known_beginning(run) else 0


def _has_known_beginning(run: str) -> bool:
    if len({*run[-16:]}) < 5:
        return False  # It is a placeholder, such as a row of x.
    if not run.startswith(_PREFIXES):
        named = re.match(_SELF_NAMED, run)
        return is_random(named[1]) if named else False
    if run.startswith(("sk-", "sk_")) and re.search(r"[A-Za-z][A-Za-z0-9]{14}[0-9]|[A-Za-z]{32}", run):
        return True
    # The shortest beginnings are also those of ordinary names, so a long unbroken part must follow.
    is_weak = run.startswith(("sl.", "re_", "key-", "secret_", "cio", "oy2", "dapi", "ops_", "fw_", "rnd_"))
    return is_random(run) and (not is_weak or bool(re.search("[A-Za-z0-9]{20}", run)))


def _is_unexplained(text: str, lower: str, start: int, run: str) -> bool:
    """Tell whether these are many random characters in both cases, of which nothing says that they are harmless.

    No list of names and prefixes is ever complete, and a lost id costs less than a leaked key.
    """
    if not 32 <= len(run) <= 200 or "." in run or len(run) == len(text):  # A text by itself is an id in our results.
        return False
    if not is_noise(run) or re.match(_ID, run, re.IGNORECASE) or "-----BEGIN" in text:
        return False
    before = lower[max(0, start - _REACH) : start]
    line = before.rpartition("\n")[2]
    is_in_block = re.search(r"[a-z0-9+/]{40}(?:\r?\n|\\n)$", before)
    is_field = re.search(r"""(?<!key)(?<!")["']: ?["']$|\[["']$""", line)  # In JSON, its name would have said so.
    return not (
        is_in_block or is_field or re.search(HARMLESS, line) or re.search(_PUBLIC, line) or re.search(r"://\S*$", line)
    )


def _is_said_to_be_secret(lower: str, start: int, run: str) -> bool:
    end = start + len(run)
    before, after = lower[max(0, start - _REACH) : start], lower[end : end + _REACH].partition("\n")[0]
    around = f"{before} {after}"
    if not any(
        word in around
        for word in ("key", "token", "secret", "password", "credential", "login", "sk ", "密", "秘", "令")
    ):
        return False
    if before.endswith(("\\", "@", "#", "=")) or re.match(
        r"0x\w{40}$|[a-z]{2,8}[_-]|[0-9a-f]{8}-|.*(?:/|\.[a-z]{1,5}$)", run
    ):
        return False  # It is part of a path, an id, or the value of some other name.
    if re.search(r"""\w["']: ?["']$""", before) or not re.search("[A-Za-z0-9]{16}", run):
        return False
    # The line before counts only if it leads up to this one.
    lead = before.rstrip(" \r\n`")
    line = (lead if lead.endswith((":", "：")) else before).rpartition("\n")[2]
    is_called = re.search(_NEAR, line) or (re.match(_CALLED, after) and re.search(_NEAR, after[:32]))
    return bool(is_called) and not re.search(HARMLESS, before) and is_random(run)
