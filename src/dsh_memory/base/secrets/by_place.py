"""This module finds the secrets that are known by where they stand: in a URL, a header, a command or a call."""

import re
from collections.abc import Iterator

from . import Span
from .values import could_be_password, is_ordinary, is_random, stands_in

_QUOTED = r"""\\?(?:"(?P<double>[^"\n]{1,200}?)\\?"|'(?P<single>[^'\n]{1,200}?)\\?')"""
_ARGUMENT = rf"""(?:{_QUOTED}|(?P<bare>(?!--|-\w\b|["'\\])(?:(?!\\[n"])[!#-&(-_a-~]){{3,200}}))"""
_THEN = r"\b[^\n|;&]{0,300}?[ ]"  # More arguments of the same command.
_USER = r"""\\?["']?[^\s"',()]{1,100}["']?"""

# Each rule has signs of which one must be in the text, and a pattern whose one named group that matches is the secret.
# A sign is `word`, `word&piece` or `&piece`: a whole word, and a piece of text in which `_` stands for a space.
_PASSWORDS = (
    ("&@", r"://[^\s/:@]{0,100}:(?P<bare>[^\s/]{1,200})@"),
    ("&@", r"(?<!http)(?<!https)://\w{1,100}:(?!\d+/)(?P<bare>\S{1,100})@[\w.-]+"),  # It may have a slash.
    ("password&_as_ password&_for_", r"\b(?:use|using|try|with)[ ][`\"']?(?=[!-~]{0,100}\d)(?P<bare>[!-~]{6,100}?)[`\"']?[ ](?:as|for)[ ](?:the[ ]|my[ ]|your[ ])?(?:\w+[ ])?password\b(?![ ]hash)"),
    ("password&set_password nmcli", rf"\b(?:set[ ]password[ ]for[ ]\S+[ ]=[ ]|nmcli{_THEN}password[ ])(?!password){_ARGUMENT}"),
    ("jwt&jwt.", rf"\bjwt\.(?:sign|verify|encode|decode)\([^\n]{{1,100}}?,[ ]?{_QUOTED}(?=[,)])"),
    ("tcp&@tcp(", r"\w:(?P<bare>[^\s:]{1,100})@tcp\("),
    ("mysql mysqldump mysqladmin mysqlsh mysqlimport mysqlcheck mysqlpump mysqlbinlog mariadb", rf"\b(?:mysql\w*|mariadb){_THEN}(?-i:-p){_ARGUMENT}"),
    ("mysqladmin", rf"\bmysqladmin{_THEN}password[ ]{_ARGUMENT}"),
    ("curl&-u", r"""\bcurl\b[^|;]{0,300}?[ ](?:-u[ ]?|--(?:proxy-)?user[ =])\\?["']?[^\s:]{1,100}:(?P<bare>[^\s"'\\]{3,200})"""),
    ("keygen", rf"\bssh-keygen{_THEN}(?-i:-[NP])[ ]{_ARGUMENT}"),
    ("lftp", r"\blftp[ ]-u[ ]?[\w.@-]+,(?P<bare>\S{3,100})"),
    ("p&/p:", rf"/u:\S+[ ](?:/\S+[ ]){{0,5}}/p:{_ARGUMENT}"),
    ("wifi&wifi.begin(", rf"WiFi\.begin\({_USER},[ ]?{_QUOTED}"),
    ("password&_is_", r"(?<!\S)[`\"']?(?=[!-~]{0,100}\d)(?=[!-~]{0,100}[a-z])(?P<bare>[!-~]{8,100}?)[`\"']?[ ]is[ ](?:the|my|your|our)[ ](?:\w+[ ])?password(?![ ]\w)"),
    ("a&http_-a auth&http_--auth", r"\bhttps?[ ](?:-a|--auth)[ =][^\s:]{1,100}:(?P<bare>\S{3,200})"),
    ("signtool", rf"\bsigntool{_THEN}/p[ ]{_ARGUMENT}"),
    ("mc", rf"\bmc[ ]alias[ ]set(?:[ ]\S+){{3}}[ ]{_ARGUMENT}"),
    ("snmp", rf"\bsnmp-server[ ]community[ ]{_ARGUMENT}"),
    ("enable&enable_secret enable&enable_password", rf"\benable[ ](?:secret|password)[ ]\d[ ]{_ARGUMENT}"),
    ("sequelize pdo", rf"(?:Sequelize|PDO)\({_USER},[ ]?{_USER},[ ]?{_QUOTED}"),
    ("keychain&-keychain", rf"\bsecurity[ ](?:unlock|create)-keychain[ ]-p[ ]{_ARGUMENT}"),
    ("password&.fill( password&.type( password&keys(", rf"password[^\n]{{0,40}}?\.(?:fill|type|send_?keys)\({_QUOTED}\)"),
    ("protected&_with_ locked&_with_ encrypted&_with_", r"\b(?:protected|locked|encrypted)[ ](?:\w+[ ]){0,2}with[ ](?=[a-z-]{8,60}\d{1,4}[,.\s])(?P<bare>[a-z]+(?:-[a-z]+){2,5}\d{1,4})"),
    ("sshpass", rf"\bsshpass[ ]+-p[ ]*{_ARGUMENT}"),
    ("login&_-p", rf"\b(?:docker|podman|helm|az|oc|cf|skopeo|nerdctl|oras)[ ](?:registry[ ])?login{_THEN}-p[ =]?{_ARGUMENT}"),
    ("mongo mongosh mongodump mongorestore mongoexport mongoimport twine ipmitool", rf"\b(?:mongo(?:sh|dump|restore|export|import)?|twine|ipmitool){_THEN}-p[ ]{_ARGUMENT}"),
    ("sqlcmd bcp zip&_-p unzip&_-p mosquitto", rf"\b(?:sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub){_THEN}(?-i:-P)[ ]?{_ARGUMENT}"),
    ("7z 7za rar unrar", rf"\b(?:7za?|(?:un)?rar){_THEN}-h?p{_ARGUMENT}"),
    ("redis&redis-cli", rf"\bredis-cli{_THEN}(?:-a|auth)[ ]{_ARGUMENT}"),
    ("w&ldap security&security_add-", rf"\b(?:ldap[a-z]+|security[ ]add-[a-z-]+){_THEN}(?-i:-w)[ ]{_ARGUMENT}"),
    ("htpasswd", rf"\bhtpasswd[ ]-\w*b\w*(?:[ ][^\s|>]+){{1,2}}[ ](?![|>]){_ARGUMENT}"),
    ("smbclient", rf"\bsmbclient{_THEN}-U[ ]?[^\s%]{{1,100}}%{_ARGUMENT}"),
    ("sqlplus expdp impdp oracle", r"\b(?:sqlplus[ ](?:-\w[ ])?|(?:exp|imp)dp[ ]|jdbc:oracle:thin:)\w+/(?P<bare>[^\s@]{3,100})"),
    ("net&/user:", rf"\bnet[ ]use{_THEN}/user:\S+[ ](?!/){_ARGUMENT}"),
    ("net&/add", rf"\bnet[ ]user[ ]\S+[ ]{_ARGUMENT}[ ]/add"),
    ("rabbitmqctl", rf"\brabbitmqctl[ ](?:add_user|change_password)[ ]\S+[ ]{_ARGUMENT}"),
    ("securestring", rf"ConvertTo-SecureString[ ](?:-String[ ]|-AsPlainText[ ]|-Force[ ]){{0,3}}{_QUOTED}"),
    ("sudo&echo stdin&echo", rf"\becho[ ](?:-n[ ])?{_ARGUMENT}[ ]?\|[ ]?(?:sudo[ ](?-i:-S)|[^\n|]{{0,100}}(?:--password-stdin|passwd[ ]--stdin))"),
    ("chpasswd", r"""\becho[ ]["']?\w{1,40}:(?P<bare>[^\s"']{3,100})["']?[ ]?\|[ ]?(?:sudo[ ])?chpasswd"""),
    ("pass&pass:", r"-pass(?:in|out|word)?[ ]pass:(?P<bare>[^\s\"']{3,200})"),
    ("openssl", rf"\bopenssl[ ](?:enc|aes[\w-]*){_THEN}-k[ ]{_ARGUMENT}"),
    ("identified", rf"\bidentified[ ](?:with[ ]\w+[ ])?by[ ](?:password[ ])?(?:{_QUOTED}|(?P<bare>(?=[a-z_]*[0-9#$])[\w#$]{{4,60}})(?=;))"),
    ("machine&password", r"\bmachine[ ]\S+\s+login[ ]\S+\s+password[ ](?P<bare>\S{3,200})"),
    ("5432&:5432:", r"(?m)^[\w.*-]+:5432:[\w*-]+:[\w*-]+:(?P<bare>\S{3,200})"),
    ("auth&auth=( auth&auth_=_( auth&auth:_[ &auth( login&login( &credential( &credentials( authenticate", rf"(?:auth[ ]?[=:][ ]?[(\[]|(?:BasicAuth|DigestAuth|\blogin|Credentials?|\bauthenticate)\(){_USER},[ ]?{_QUOTED}"),
    ("getconnection mysqli", rf"(?:getConnection|mysqli(?:_connect)?)\({_USER},[ ]?{_USER},[ ]?{_QUOTED}"),
    ("log&_/_ login&_/_ creds&_/_ credentials&_/_ account&_/_ &账 &帳", r"(?:\blog[ ]?in|\bcred(?:ential)?s|\baccount|账号|帳號|账户)[^\n]{0,60}?[\w@.-]{2}[ ]/[ ](?=[!-~]{0,100}\d)(?P<bare>[!-~]{5,100}[\w!])"),
    ("password&user creds credentials &密码", r"(?:user(?:name)?[ ]?(?:/|and)[ ]?password|\bcreds|\bcredentials|(?:账号|账户|用户名)[/和]?密码)(?:[ ]are|[ ]is|分别)?(?:[ :：是为]){1,3}[\w@.-]{2,40}[ ]?[/:][ ]?(?=[!-~]{0,100}[\d!@#])(?P<bare>(?!/)[!-~]{5,100}[\w!])"),
)  # fmt: skip
# What these find is a secret only if it also reads as random.
_TOKENS = (
    ("bearer basic authorization", r"(?:\bbearer|\bbasic|authorization\W{1,6}[a-z-]{3,12})[ ]+(?P<bare>[\w.~+/|:-]{12,}=*)"),
    ("&@", r"://(?P<bare>[\w.~%-]{16,200})(?::|:x-oauth-basic)?@"),
    ("sig&sig= signature&signature= key&key= ak&ak= appid&appid= code&code= auth&auth= sign&sign= ticket&ticket= jwt&jwt=", r"[?&;](?:sig|sign|[\w-]{0,20}signature|key|ak|appid|code|auth|ticket|jwt)=(?P<bare>[\w%.~+/=-]{12,})"),
    ("hook hooks&hooks. webhooks webhookb2", r"(?:hooks\.[\w.-]{1,60}/services|hooks\.slack\.com/\w+|hooks\.zapier\.com/hooks/catch|/(?:api/webhooks|webhookb2|bot/v2/hook))/(?P<bare>[\w/@-]{16,})"),
    ("hook&:// hooks&:// webhook webhooks", r"://[^\s?]{1,200}?/(?:web|build_)?hooks?/(?P<bare>[\w-]{20,})"),
    ("apr1 2a&$2a$ 2b&$2b$ 2y&$2y$ 6&$6$ argon2i argon2id", r"\$(?:apr1|2[aby]|6|argon2\w+)\$(?P<bare>[\w./$=,+]{20,200})"),  # Hashes of passwords.
    ("link&/link/ subscribe&/subscribe/ invite&/invite/ reset&/reset magic&/magic verify&/verify/ token&/token/", r"://[^\s?]{1,200}?/(?:link|subscribe|invite|reset(?:-password)?|magic(?:-link)?|verify|token)/(?P<bare>[A-Za-z0-9]{16,})"),  # Whoever has the link may enter.
    ("key&- license&- licence&- serial&- code&- &激活码 &序列号", r"(?:\b(?:key|licen[cs]e|serial|code)\b|激活码|序列号)[^\n]{0,40}?(?<![\w-])(?![0-9a-f]{8}-)(?P<bare>(?-i:[A-Z0-9]{4,8}(?:-[A-Z0-9]{4,8}){2,7}))(?![\w-])"),
    ("infura alchemy ftqq", r"(?:infura\.io/v3|alchemy\.com/v2|ftqq\.com)/(?P<bare>[\w-]{20,})"),
)  # fmt: skip
# With any other program, `-p` is a password if there is a user beside it and it is not a port or a path.
_WITH_USER = rf"[ ](?:-u|-U|--user|--username)[ =]?[\w.@\\-]{{1,60}}[ ](?:-[^p\s]\S*[ ](?:[^-\s]\S*[ ])?){{0,3}}(?:-[pP][ ]?|-a[ ]|-w[ ]){_ARGUMENT}"
_COOKIES = r"""(?ia)(?:cookie\\?["']?[ ]?[:=][ ]?|--cookie[ ]|\bcurl\b[^\n]{0,300}?[ ]-b[ ])\\?["']?((?:[\w.-]+=[^\s;"'\\]*;?[ ]?)+)"""

_ONLY_WORDS = bytes(code if bytes([code]).isalnum() else 32 for code in range(256))


def _by_word() -> dict[bytes, list[tuple[str, str, bool]]]:
    rules: dict[bytes, list[tuple[str, str, bool]]] = {}
    for table in (_PASSWORDS, _TOKENS):
        for signs, pattern in table:
            for word, _, piece in (sign.partition("&") for sign in signs.split()):
                rules.setdefault(word.encode(), []).append((piece.replace("_", " "), pattern, table is _TOKENS))
    return rules


_RULES = _by_word()


def find(text: str, lower: str) -> Iterator[Span]:
    """Yield the spans of such secrets."""
    text, lower = _with_real_lines(text), _with_real_lines(lower)
    words = {b"", *lower.encode("ascii", "replace").translate(_ONLY_WORDS).split()}
    due = {
        pattern: is_token
        for word in _RULES.keys() & words
        for piece, pattern, is_token in _RULES[word]
        if piece in lower
    }
    for pattern, is_token in due.items():
        if "://" in lower or "://" not in pattern:
            yield from _matches(pattern, text, must_be_random=is_token)
    if " -u" in lower or " --user" in lower:
        for found in re.finditer(_WITH_USER, text, re.ASCII):
            if could_be_password(value := found[found.lastgroup or 0]) and not stands_in(value):
                yield found.span(found.lastgroup or 0)
    if "=" in text and ("cookie" in lower or " -b " in lower):
        yield from _cookies(text)


def _with_real_lines(text: str) -> str:
    """Return a text of the same length in which an escaped line break, as in a tool call's arguments, is a real one."""
    return text.replace(r"\\n", r"\\N").replace(r"\n", " \n")


def _matches(pattern: str, text: str, *, must_be_random: bool) -> Iterator[Span]:
    for found in re.finditer(pattern, text, re.IGNORECASE | re.ASCII):
        group = found.lastgroup or 0
        value = found[group]
        if stands_in(value) or (group == "bare" and is_ordinary(value) and (value.isupper() or "@" not in found[0])):
            continue
        if is_random(value) or not must_be_random:
            yield found.span(group)


def _cookies(text: str) -> Iterator[Span]:
    """Yield the value of each cookie, apart from plain settings such as `theme=dark`."""
    for header in re.finditer(_COOKIES, text):
        for cookie in re.finditer(r"=([^\s;]{8,})", header[1]):
            if is_random(cookie[1]) and not stands_in(cookie[1]):
                yield header.start(1) + cookie.start(1), header.start(1) + cookie.end(1)
