"""This module runs a sync: it pulls the remote's changes, and then pushes ours.

The remote's changes are merged outside the store and applied in one transaction, which also records the commit that
the store now contains. Our own changes then go on top of that commit, so the remote's history stays a straight line.
"""

import os
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct, field

from ..base import files
from ..base.errors import BadInput, Error, ReadOnly, Unreadable
from ..base.redact import redact
from ..base.text import count
from ..changes.projects import follow_joins
from ..state import kinds
from ..vault import journal, note_edits, notes, rule_edits, unmasked
from ..vault.bindings import Binding
from ..vault.draft import Draft
from ..vault.layout import FORMAT, SKELETON, Vault
from ..vault.transaction import Transaction, transaction
from . import clone_folder, erased, git, local, outgoing, projects
from .clone_folder import Borrowed
from .git import Clone, GitFailed, Tree
from .merge import Merger
from .versions import Versions

_TRIES = 5


class _State(Struct):
    remote: str = ""
    branch: str = ""
    base: str = ""  # The last commit of which the store has everything.
    pushing: list[str] = []  # Commits that may have arrived since, though we never heard so.
    is_joining: bool = False  # Whether the remote has yet to get what this machine had before it knew of it.
    versions: Versions = field(default_factory=Versions)


class Synced(Struct):
    remote: str
    pulled: list[str] = []
    pushed: list[str] = []
    proposed: list[str] = []
    skipped: list[str] = []
    erased: list[str] = []  # The memories that another machine has erased, and whose copies here are masked too.


def remote_of(vault: Vault) -> str:
    return redact(_state(vault).remote)


def sync(vault: Vault, remote: str | None, allowed: Collection[str], erase: Callable[[], list[str]]) -> Synced:
    """Pull and push. In between, `erase` masks the words of what another machine has erased, and returns the names."""
    vault.require_writable()
    if not vault.home.is_relative_to(vault.root):
        raise BadInput(
            f"the memories lie outside the store, in {vault.home}, and would not be synced. Move that folder to "
            f"{vault.root / 'cited'} and drop --home or the `home` setting; cited memory can be pointed there too"
        )
    url = _url(remote or _state(vault).remote or _ask_vault_repository(vault, "remote", "get-url", "origin") or "")
    is_new, done = not vault.root.exists(), Synced(redact(url))
    try:
        for _ in range(_TRIES):
            done.erased += erase()  # An erasure drops the clone, so it cannot run while that is borrowed.
            with clone_folder.borrowed(vault) as borrowed:
                if _once(vault, borrowed, url, allowed, done):
                    return done
    except GitFailed as error:
        if is_new and not vault.format_file.exists():
            files.remove(vault.root)
        kept = "Nothing was pushed" if done.pulled else "Nothing was changed"
        raise Error(f"cannot sync with {done.remote}: {error.args[0].rstrip('.')}. {kept}") from None
    raise Error(f"{done.remote} kept changing, so nothing was pushed; try again")


def _once(vault: Vault, borrowed: Borrowed, url: str, allowed: Collection[str], done: Synced) -> bool:
    """Try one pull and push. Return False if another machine pushed first, or if there are words to mask first."""
    if journal.pending(vault).exists():
        with transaction(vault, "sync"):
            pass  # Beginning one recovers a sync that was cut short, and with it the sync's position.
    state = _state(vault)
    if state.remote != url:
        files.remove(borrowed.folder)
    clone = Clone(borrowed.folder, url)
    if state.remote != url:
        is_origin = url == _ask_vault_repository(vault, "remote", "get-url", "origin")
        state.branch = (
            is_origin and _ask_vault_repository(vault, "symbolic-ref", "--short", "HEAD")
        ) or clone.default_branch()
    tip = clone.tip(state.branch)
    # A clone's files come from its own history, even before its first sync.
    known = (
        *reversed(state.pushing),
        state.base or _ask_vault_repository(vault, "merge-base", "HEAD", "@{upstream}") or "",
    )
    since = next((commit for commit in known if clone.leads_to(commit, tip)), "")
    theirs = _ours_of(clone.tree(tip))
    base = theirs if since == tip else _ours_of(clone.tree(since))
    is_joining = not since or (state.is_joining and since not in state.pushing)
    state = _State(url, state.branch, tip, state.pushing if state.base == tip else [], is_joining, state.versions)
    deleted = erased.Deleted(vault)
    if since != tip:
        _prepare(vault, clone, base, theirs)
        brought = clone.brought_along(since, tip) if since else {*theirs}
        _pull(vault, clone, base, theirs, brought, deleted, state, done)
    follow_joins(vault)
    with transaction(vault, "sync") as staged:
        deleted.refresh()
        state.versions.update(blobs := local.tree(vault))
        ours = clone.names_of(blobs)
        dropped = erased.drop_memories(staged, [*(ours.keys() - theirs.keys()), *done.pulled], deleted)
        unmasked.add(staged, deleted.among(dropped))
        for name in dropped:
            ours.pop(name, None)
        for name in erased.drop_excerpts(staged, ours, deleted):
            del ours[name]
        changes, done.skipped = outgoing.changes(vault, ours, theirs)
        only_there = {name: blob for name, blob in theirs.items() if name not in ours and name not in changes}
        changes |= dict.fromkeys(erased.left_on_remote(clone, only_there, deleted))
        state.is_joining &= bool(changes)
        _save(staged, state)
    if unmasked.exist(vault):
        return False
    try:
        outgoing.refuse_secrets(clone, changes, theirs, allowed)
    except Error as error:
        pulled = f". Pulled {count(len(done.pulled), 'file')} first" if done.pulled else ""
        raise Error(f"{error}{pulled}") from None
    if changes:
        state.pushing.append(tip := clone.commit(tip, changes, is_joining=state.is_joining))
        with transaction(vault, "sync") as staged:
            _save(staged, state)
        try:
            clone.push(tip, state.branch)
        except GitFailed:
            if Clone(clone.folder, url).tip(state.branch) == state.base:
                raise
            return False
        done.pushed = [*changes]
    _advance_own_branch(vault, clone, tip, state)
    # The remote keeps the files of a project that has become private, and words in them may have been erased here.
    if tip and borrowed.may_hold_erased and all(name in changes or ours.get(name) == theirs[name] for name in theirs):
        with suppress(GitFailed):
            clone.keep_only(tip, state.branch)
            borrowed.is_clean = True
    return True


def _prepare(vault: Vault, clone: Clone, base: Tree, theirs: Tree) -> None:
    """Refuse a remote of a newer format, and make our names for projects agree with the remote's."""
    names = [name for name in theirs if name.startswith(".dsh-memory/projects/") or name == ".dsh-memory/format"]
    blobs, bindings = clone.read({theirs[name] for name in names}), {}
    for name in names:
        data = blobs[theirs[name]]
        if name.endswith(".json"):
            with suppress(Unreadable):
                bindings[Path(name).stem] = files.parse_json(data, Path(name), Binding)
        elif name == ".dsh-memory/format" and not (data.strip().isdigit() and int(data) <= FORMAT):
            found = data[:20].decode("utf-8", "replace").strip()
            raise ReadOnly(f"the remote has store format {found} and this release knows {FORMAT}; upgrade dsh-memory")
    projects.agree(vault, bindings, {Path(name).stem for name in base if name.startswith(".dsh-memory/projects/")})


def _pull(
    vault: Vault,
    clone: Clone,
    base: Tree,
    theirs: Tree,
    brought: set[str],
    deleted: erased.Deleted,
    state: _State,
    done: Synced,
) -> None:
    """Merge the remote's changes into the store. The files in `brought` may be older than ours."""
    names = sorted(filter(local.is_portable, {name for name, _ in base.items() ^ theirs.items()}))
    blobs = clone.read({tree[name] for tree in (base, theirs) for name in names if name in tree})

    def of(tree: Tree, name: str) -> bytes | None:
        return local.canonical(blobs.get(tree.get(name, "")))

    # It leaves nothing in the history: an undo would spread to every machine, and keep what another has deleted.
    with transaction(vault, "sync") as staged:
        deleted.refresh(of(theirs, name) or b"" for name in names if name.startswith(".dsh-memory/decisions/"))
        merger = Merger(lambda name: staged.read(local.path_of(vault, name)) or of(theirs, name), deleted.has)
        merged, is_mixed, outdated = {}, False, set[str]()
        if arrived := {name: of(theirs, name) or b"" for name in brought.intersection(names, theirs)}:
            state.versions.update(local.tree(vault))
            outdated = state.versions.outdated(arrived)
        for name in (each for each in names if each not in outdated):
            old, mine, other = (
                of(base, name),
                local.canonical(staged.read(local.path_of(vault, name))),
                of(theirs, name),
            )
            is_blank = old is None and mine == _skeleton(name)
            # A rule cited once on each side leaves two equal files, and two citations.
            if other != old and (other != mine or (name == notes.RULES and old)):
                is_theirs = (mine == old or is_blank) and not projects.has_lost_marks(name, mine, other)
                merged[name] = other if is_theirs else merger.merge(name, old, mine, other)
                state.versions.pulled(name, mine, merged[name])
                is_mixed |= name in (notes.RULES, notes.CORE_RULES) and mine != old and not is_blank
        for name, data in (merged | dict.fromkeys(filter(local.is_ours, merger.orphans))).items():
            path = local.path_of(vault, name)
            staged.write(path, data and data.replace(b"\n", note_edits.line_end(staged.read(path) or b"").encode()))
        unmasked.add(staged, deleted.among(merged))
        erased.drop_memories(staged, [*merged], deleted)  # At once, so that no kill can leave one in the store.
        erased.drop_log_lines(staged, [*merged], deleted)
        if is_mixed:
            with suppress(Error):
                rule_edits.sync(staged, quietly=True)
        for proposal in merger.proposals:
            Draft(staged).propose(proposal, quietly=True)
        _save(staged, state)
    done.pulled += merged
    done.proposed += [proposal.id for proposal in merger.proposals]


def _advance_own_branch(vault: Vault, clone: Clone, tip: str, state: _State) -> None:
    """Move the branch of a vault that is itself a clone, so that git does not show what was synced as uncommitted.

    The branch moves only if that changes nothing outside our folders, and loses no commit.
    """
    head, root = _ask_vault_repository(vault, "rev-parse", "--verify", "--quiet", "HEAD") or "", vault.root
    is_clone = _ask_vault_repository(vault, "remote", "get-url", "origin") == state.remote
    if not (
        is_clone
        and tip
        and head != tip
        and _ask_vault_repository(vault, "symbolic-ref", "--short", "HEAD") == state.branch
    ):
        return
    if head and not clone.leads_to(head, tip):
        return
    changed = sorted({name for name, _ in clone.tree(head).items() ^ clone.tree(tip).items()})
    if changed and all(map(local.is_ours, changed)):
        with suppress(GitFailed):
            git.run(root, "fetch", "--quiet", "origin", state.branch)
            git.run(root, "update-ref", "HEAD", tip, head)
            git.run(
                root,
                "--literal-pathspecs",
                "reset",
                "--quiet",
                "--pathspec-from-file=-",
                "--pathspec-file-nul",
                data="\0".join(changed).encode(),
            )


def _ask_vault_repository(vault: Vault, *arguments: str) -> str | None:
    """Return what a git command prints in the vault, or None if it fails or the vault is no repository."""
    return git.ask(vault.root, *arguments) if (vault.root / ".git").exists() else None


def _skeleton(name: str) -> bytes | None:
    return local.canonical(files.read_bytes(SKELETON / name.removeprefix("memory/")))


def _ours_of(tree: Tree) -> Tree:
    return {name: blob for name, blob in tree.items() if local.is_ours(name)}


def _url(remote: str) -> str:
    if not remote.strip():
        raise BadInput("say where to sync, once: dsh-memory sync --remote URL, with an empty private repository")
    return str(Path(remote).resolve()) if os.path.exists(remote) else remote  # noqa: PTH110  It may be no path at all.


def _state(vault: Vault) -> _State:
    return files.read_cache(kinds.SYNC_POSITION.within(vault.local), _State) or _State()


def _save(staged: Transaction, state: _State) -> None:
    staged.write(kinds.SYNC_POSITION.within(staged.vault.local), msgspec.json.encode(state, order="deterministic"))
