"""`/memory` inside a DSH session."""

from ...errors import BadInput
from ...evidence.expand import expand
from ...packets import views
from ...redact import redact
from ...upkeep import inbox
from ...vault import history
from ...vault.scope import Scope


def run(scope: Scope, line: str) -> str:
    word, *rest = line.split() or [""]
    match word.lower(), rest:
        case "", []:
            lines = [f"{memory.name} — {redact(memory.summary)}" for memory in scope.memories()]
            waiting = len(inbox.items(scope.vault, scope.place.project))
            lines = lines or [f"Nothing is remembered for project {scope.place.project} yet."]
            return "\n".join(lines + [f"\n{waiting} waiting in /memory inbox."] * bool(waiting))
        case "inbox", []:
            items = inbox.items(scope.vault, scope.place.project)
            return views.inbox_text(items) + "\n\nAnswer with /memory approve ID or /memory reject ID." * bool(items)
        case "approve" | "reject", []:
            raise BadInput(f"say which: /memory {word} ID, with an id from /memory inbox")
        case "approve", ids:
            return f"Saved {', '.join(memory.name for memory in inbox.approve(scope.vault, ids))}."
        case "reject", ids:
            return f"Rejected {', '.join(inbox.reject(scope.vault, ids))}."
        case "undo", [] | [_]:
            return f"Undid: {'; '.join(history.undo(scope.vault, *rest).changes)}."
    memory = scope.find(line.strip())
    if not memory.citations:
        return views.memory_text(memory)
    evidence = views.expansion_text(memory.name, expand(scope.vault, memory), scope.settings.max_expand_bytes)
    return f"{views.memory_text(memory)}\n\n{evidence}"
