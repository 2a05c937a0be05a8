"""This module tells whether a memory may be out of date: its cited words have changed, or a file it names is gone."""

from functools import partial
from pathlib import Path

from ..base import files, repository
from ..base.project import identify
from ..base.text import digest, one_line
from ..state import kinds
from ..state.stamps import Remembered
from ..vault import bindings
from ..vault.draft import excerpt_path
from ..vault.layout import USER
from ..vault.memory import Memory
from ..vault.scope import Scope
from ..vault.transaction import Transaction
from .cite import COMMAND, Excerpt
from .disowned import why_disowned
from .expand import state_of

CHANGED = "the words that it cites have changed"

_QUICK_SECONDS = 0.25
_QUICK_LOG = 4 << 20  # Bytes. In a hurry a larger log is left to `govern`, whose answer is then remembered.


def why_stale(scope: Scope, memory: Memory) -> str:
    """Return why one memory may no longer hold, or an empty text. Slow checks are left to `govern`."""
    staleness = Staleness(scope, hurry=True)
    why = staleness.why(memory)
    staleness.save()
    return why


class Staleness:
    """It checks memories, and caches the answers. Call `save` when done, so that logs and git are not asked again."""

    def __init__(self, scope: Scope, *, hurry: bool) -> None:
        self._scope, self._vault, self._hurry = scope, scope.vault, hurry
        self._remembered = Remembered(kinds.STALE.within(scope.settings.state_path), _QUICK_SECONDS if hurry else None)
        self._project = scope.place.project
        self._roots: dict[str, list[str]] = {}

    def why(self, memory: Memory) -> str:
        """Return why the memory may no longer hold, or an empty text."""
        if gone := self.missing_files(memory):
            return f"{one_line(gone[0], 100)} is no longer in the repository"
        return CHANGED if self.has_changed(memory) else ""

    def missing_files(self, memory: Memory) -> list[str]:
        """Return the files that the memory names and that have left the repository.

        Only files that are known to have been there count: most things that look like a path never were one.
        """
        roots = self.roots(memory.folder)
        named = repository.paths_in(f"{memory.summary}\n{memory.statement}") if roots else []
        absent = [path for path in named if not any(repository.exists(root, path) for root in roots)]
        return [path for path in absent if path in memory.files or self._was_tracked(roots[0], path, memory.time)]

    def has_changed(self, memory: Memory) -> bool:
        """Tell whether the words of the newest citation, on which the memory's wording rests, have changed."""
        citation = memory.citations[-1] if memory.citations else None
        if not (citation and citation.hash and citation.excerpt):
            return False
        kept = excerpt_path(self._vault, citation)
        excerpt = files.read_cache(kept, Excerpt) or Excerpt([])
        log = excerpt.source if citation.host != COMMAND else str(kept)
        size = files.size_of(Path(log)) if log else 0
        if self._hurry and not size:
            return False
        work_out = None if self._hurry and size > _QUICK_LOG else partial(state_of, self._vault, citation, excerpt)
        return self._remembered.get(digest(citation.excerpt, citation.hash), [log], work_out) == "changed"

    def why_disowned(self, memory: Memory) -> str:
        """Return why the words behind the memory are no longer taken for a person's, or an empty text."""
        return why_disowned(self._vault, memory, self._remembered)

    def roots(self, folder: str) -> list[str]:
        """Return a project's checkouts on this machine. For the current project, return only the current one."""
        if folder not in self._roots:
            here = identify(self._scope.cwd)
            is_here = folder == self._project and not self._scope.named_project and here.worktree
            known = [] if folder == USER else bindings.roots(Transaction(self._vault), folder)
            self._roots[folder] = [here.worktree] if is_here else known
        return self._roots[folder]

    def save(self) -> None:
        self._remembered.save(whole=not self._hurry)

    def _was_tracked(self, root: str, path: str, since: int) -> bool:
        checkout = identify(root)

        def ask() -> str:
            seconds = 1 if self._hurry else 20
            return "yes" if repository.was_tracked(root, path, since, seconds) else ""

        head_files = [*checkout.head_files, Path(checkout.git_folder, "logs", "HEAD")]
        return bool(checkout.git_folder and self._remembered.get(digest(root, path, str(since)), head_files, ask))
