"""Which project a store is seen from, which others there are, and which are private."""

from typing import TYPE_CHECKING

from msgspec import Struct

from ..base.errors import ReadOnly
from ..base.project import as_path, identify
from ..vault import bindings, lookup, privacy
from ..vault.layout import children
from ..vault.memory import fold
from ..vault.scope import Scope
from .redaction import redacting
from .store import Store

if TYPE_CHECKING:
    from ..changes.projects import Outside


class Project(Struct):
    name: str
    identity: str
    root: str
    branch: str | None
    private: bool
    private_with: str  # The project on whose account it is private, if it has not been made so itself.
    excluded: bool  # Whether the `exclude` setting switches memory off in this folder.


@redacting
def describe(store: Store) -> Project:
    checkout, place = identify(store._scope.cwd), store._scope.place
    is_private = privacy.is_private(store._vault, place.project)
    source = privacy.inherited_from(store._vault, place.project)
    is_excluded = store._scope.settings.excludes(store._scope.cwd)
    return Project(place.project, checkout.identity, checkout.root, place.branch, is_private, source, is_excluded)


def current(store: Store) -> str:
    return store._scope.place.project


def named(store: Store) -> str | None:
    """Return the project that the user named in place of the folder's, if any."""
    return store._scope.named_project


@redacting
def set_private(store: Store, private: bool) -> "Outside":
    """Make this project private or no longer, and return what its privacy does not cover."""
    from ..changes import projects

    return projects.set_private(store._scope, private)


def join(store: Store, other: str) -> None:
    """Make this project part of another. Raises NotFound."""
    from ..changes import projects

    projects.join(store._scope, other)


def tell_apart(store: Store, other: str) -> None:
    """Record that this folder's project is not another. Raises NotFound or BadInput."""
    from ..changes import projects

    projects.tell_apart(store._scope, other)


def others_if_unknown(store: Store, name: str) -> list[str]:
    """Return the projects that there are if `name` is not among them, and else nothing."""
    known = bindings.names(store._vault)
    return known if known and bindings.named(store._vault, name) not in known else []


def with_memories(store: Store) -> list[str]:
    return [name for name in lookup.folders(store._vault) if children(store._vault.home / name, ".md")]


def missing_store(store: Store) -> str | None:
    """Return the store's folder if nothing is there yet."""
    vault = store._vault
    return None if vault.root.is_dir() or vault.home.is_dir() else str(vault.root)


def in_folder(store: Store, cwd: str | None) -> Store:
    """See the store from a folder that an agent names. Raises ReadOnly if that is closed to the agent."""
    if not cwd:
        return store
    scope = store._scope
    folder = str(as_path(scope.cwd) / cwd)
    if scope.settings.excludes(folder):
        raise ReadOnly("memory is off in that folder")
    there = Scope(scope.settings, folder, run_by=scope.vault.run_by)
    if fold(there.place.project) in privacy.hidden_from(scope.vault, scope.place.project):
        raise ReadOnly("that folder is another, private project's")
    return Store(there)
