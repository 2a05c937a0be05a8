"""Whether a prompt calls for recall unasked: it needs both a signal that the past matters, and a subject."""

import re
from datetime import date

from msgspec import Struct

from . import query
from .terms import normalise, search_terms

_MAX_PROMPT = 4000  # Of a longer one, only the ends are the person's own words.

_SIGNALS = {
    "history-reference": (
        r"\b(?:last time|previously|earlier|back then|the other day|in the past|remind me|(?:we|i|you) used to|remember (?:the|when|how|what)|how (?:was|were)|as before|like before"
        r"|(?:do|can|if) you (?:remember|recall)|(?:previous|last|earlier|other) (?:session|conversation|chat)"
        r"|(?:did|didn't|have|had) (?:we|i|you)(?: ever| already)?|what (?:was|were)|continue (?:with|on|from)|left off"
        r"|(?:we|i|you)(?:'ve| have)? (?:already )?(?:discussed|decided|agreed|talked about|said|told|mentioned|chose|settled on))\b"
        r"|上次|上回|历史|歷史|继续|繼續|记得|記得|当时|當時|曾经|曾經|刚才|剛才|来着|说过|說過|当初|为什么[选用改换]|最后定"
        # After a verb or a noun, these mean "before X" and "in front of X".
        r"|(?:^|(?<=[\W我你们們的是和跟像照按下]))(?:之前|以前|过去|過去|前面)"
    ),
    "evidence-request": (
        r"\b(?:evidence|how do you know|what's (?:the|your) source|where did (?:that|this) come from|session logs?"
        r"|exact words|says who)\b|依据|依據|证据|證據|来源|來源|原始记录|原始步骤|原话|复盘轨迹|会话日志|为什么这样决定"
    ),
    "correction": (
        r"\b(?:that's (?:wrong|not (?:right|what))|that is wrong|you forgot|you missed|not what i|still (?:not|doesn't|isn't))\b"
        r"|不对|不對|不是这个|不是這個|还没|還沒|没有修完|你忘了|漏了|未覆盖"
    ),
    "memory-entity": (
        r"\b(?:(?:your|from|in your|our) memory|memories|vault|day notes?|rule \d+[a-z]?|rules?\.md|agents\.md)\b"
        r"|冷层|热包|记忆系统|记忆库|记忆里|规则 ?\d+"
    ),
}
# What is left of an acknowledgement or a bare "go on".
_EMPTY = re.compile(
    r"\b(?:ok|okay|yes|no|thanks?|sure|fine|great|go|ahead|again|try|one|thing|work|task|right|wrong|now|say|do)\b"
    r"|好的?|谢谢|可以|嗯|请|帮我|查|看看?|工作|任务|这[个样]|那[个样]|[你我说做改写的了那再]"
)


class Decision(Struct):
    trigger: bool
    reasons: list[str]
    has_subject: bool
    subject: str  # The prompt without its signals.


def decide(prompt: str, today: date) -> Decision:
    if len(prompt) > _MAX_PROMPT:
        prompt = f"{prompt[: _MAX_PROMPT // 2]}\n{prompt[-_MAX_PROMPT // 2 :]}"
    text = normalise(prompt)
    reasons = [name for name, pattern in _SIGNALS.items() if re.search(pattern, text)]
    subject = re.sub("|".join(_SIGNALS[name] for name in _SIGNALS if name != "memory-entity"), " ", text)
    asked = query.parse(subject, today)
    # "On Friday" may be either side of today, and in a request it is ahead.
    spans = query.parse(re.sub(r"\bon \w+day\b", " ", subject), today).spans if asked.spans else []
    is_dated = any(span.last < today.toordinal() for span in spans)
    reasons += ["dated-reference"] * is_dated
    left = "".join(word for word in _EMPTY.sub(" ", " ".join(asked.words)).split() if search_terms(word))
    has_subject = is_dated or len(re.sub(r"[\W_]", "", left).encode()) >= 3
    return Decision(bool(reasons) and has_subject, reasons, has_subject, subject)
