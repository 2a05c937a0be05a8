"""A memory and its evidence as plain text, the same for a model and for a person."""

from ..api.memories import Expanded, Expansion, Stored
from ..base.text import one_line, printable, when
from ..evidence.cite import COMMAND, FILE
from ..sessions.session import Event
from ..vault.layout import USER
from ..vault.memory import Citation, Memory, limits_in_words, occasion_in_words
from .text import host_title

_CUT = " [cut] "
_BETWEEN = "\n\n"
_STATES = {
    "verified": "the source still holds these words",
    "moved": "the log was renumbered, and still holds these words",
    "changed": "the source no longer says what was cited",
    "source-gone": "the log is gone, so this is the copy kept with the memory",
    "unchecked": "this citation has no hash, so these are the events now at its numbers",
    "unconfirmed": "an agent put this in memory from its shell, and no person has confirmed it",
}


def line(memory: Memory) -> str:
    return f"{memory.name} ({', '.join(_labels(memory))}) — {memory.summary}"


def text(found: Stored) -> str:
    """Write a memory out in full, with a list of its citations."""
    memory = found.memory
    facts = [*_labels(memory), f"rev {memory.rev}", f"said {when(memory.time)}"]
    if memory.hand_edited:
        facts.append("edited by hand")
    lines = [f"{memory.name} ({', '.join(facts)})"]
    if found.stale:
        lines.append(f"STALE: {found.stale}.")
    if one_line(memory.summary.rstrip("…")) not in one_line(memory.body, len(memory.body) + 1):
        lines.append(memory.summary)
    lines += ["", memory.body, "", "Citations:" if memory.citations else "No citations."]
    lines += [f"  {number}: {source(citation)}" for number, citation in enumerate(memory.citations)]
    return printable("\n".join(lines))


def fields(found: Stored) -> dict[str, object]:
    """Give a memory the keys that `list` and `show` print as JSON."""
    memory = found.memory
    return {
        "name": memory.name,
        "description": memory.description,
        "type": memory.type,
        "body": memory.body,
        "citations": memory.citations,
        "rev": memory.rev,
        "createdAt": memory.created_at,
        "updatedAt": memory.updated_at,
        "pinned": memory.pinned,
        "branch": memory.branch or None,
        "path": memory.path or None,
        "os": memory.os or None,
        "machine": memory.machine or None,
        "when": memory.when,
        "guard": memory.guard,
        "file": found.file,
    }


def limits(memory: Memory) -> list[str]:
    return limits_in_words(memory.limits)


def occasion(memory: Memory) -> str:
    """Say in a sentence when a memory reaches the agent."""
    words = occasion_in_words(memory)
    return f"{memory.name} is a {words[0]}." if words else f"{memory.name} is given at the start of a session."


def where_it_holds(memory: Memory) -> str:
    where = "every project" if memory.folder == USER else f"project {memory.folder}"
    return f"{memory.name} holds in {', '.join([where, *limits(memory)])}."


def evidence(found: Expanded, max_bytes: int | None = None) -> str:
    """Write out a citation, after any that lead up to it. They share the budget evenly."""
    shown = [*found.leading, found.expansion]
    share = None if max_bytes is None else (max_bytes + len(_BETWEEN)) // len(shown) - len(_BETWEEN)
    return _BETWEEN.join(_citation(found.name, each, share) for each in shown)


def _citation(name: str, expansion: Expansion, max_bytes: int | None) -> str:
    """Write out a citation's state and its events. Under a budget, the part around the quote is kept."""
    lines = [
        f"{expansion.state}: {_STATES[expansion.state]}",
        f"{name}, citation {expansion.index}: {source(expansion.citation)}",
    ]
    if expansion.outdated:
        lines.append("The memory has been reworded since this was said.")
    head = printable("\n".join(lines)) + "\n\n"
    parts = [*(event(each, "  ") for each in expansion.before), *map(event, expansion.events)]
    parts += [event(each, "  ") for each in expansion.after]
    if expansion.excerpt:
        parts += ["What was cited:", *map(event, expansion.excerpt)]
    body = "\n".join(parts) or "(no copy of these events was kept)"
    if max_bytes is None:
        return head + body
    quote = expansion.citation.quote.strip().partition("\n")[0]
    return _around(head + _around(body, quote, max_bytes - len(head.encode())), "", max_bytes)


def event(shown: Event, indent: str = "") -> str:
    """Write out an event. Its later lines are indented, so that no text can pass for another event."""
    who: str = shown.role
    if shown.tool:
        who += f" {one_line(shown.tool, 80)} {'call' if shown.call else 'result'}"
    if shown.failed:
        who += " (failed)"
    words = printable(shown.text).replace("\n", f"\n{indent}    ")
    return f"{indent}[{shown.seq}] {who}: {words}"


def source(citation: Citation) -> str:
    """Say where a citation's words are from, and whether an agent wrote or approved them."""
    acts = (("run", citation.run_by), ("approved", citation.approved_by))
    return "; ".join([_origin(citation), *(f"{act} by {agent_in(host)}" for act, host in acts if host)])


def agent_in(host: str) -> str:
    return f"the agent in {host_title(host)}"


def _origin(citation: Citation) -> str:
    said = f", {when(citation.said_at)}" if citation.said_at else ""
    if citation.host == COMMAND:
        return f"the remember command{said}"
    if citation.host == FILE:
        return f"{one_line(citation.session_id, 200)}:{citation.start}, SHA-256 {one_line(citation.hash)[:12]}"
    events = f"event {citation.start}" if citation.start == citation.end else f"events {citation.start}-{citation.end}"
    return f"session {one_line(citation.session_id, 100)}, {events}{said}"


def _labels(memory: Memory) -> list[str]:
    pinned = ["pinned"] if memory.pinned else []
    return [memory.type, *pinned, *limits(memory), *occasion_in_words(memory)]


def _around(whole: str, quote: str, limit: int) -> str:
    """Cut a text to at most `limit` bytes of whole characters, starting a little before the quote."""
    data = whole.encode()
    if len(data) <= limit:
        return whole
    room = max(0, limit - 2 * len(_CUT))
    start = max(0, min(data.find(quote.encode()) - room // 4, len(data) - room))
    kept = data[start : start + room].decode("utf-8", "ignore")
    before, after = _CUT if start else "", _CUT if start + room < len(data) else ""
    return f"{before}{kept}{after}"[: max(0, limit)]
