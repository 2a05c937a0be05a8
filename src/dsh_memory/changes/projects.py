"""This module joins two projects, tells them apart, and moves what a project holds to another name."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from ..base.errors import BadInput, NotFound, Unreadable
from ..base.project import identify
from ..base.text import one_line
from ..sessions.archive import Archive
from ..state.first_commits import first_commit
from ..vault import bindings, board, marks, memory, notes, privacy
from ..vault.draft import Draft, file_of
from ..vault.layout import USER, Vault, children
from ..vault.operations import Operation
from ..vault.scope import Scope
from ..vault.transaction import Transaction, transaction
from . import quoted_projects


class Outside(Struct):
    """This is what may hold a project's words, and is not covered by its privacy."""

    memories: list[str] = []  # The `user` memories that cite its sessions.
    projects: list[str] = []  # Those with its first commit, such as a fork.


def set_private(scope: Scope, private: bool) -> Outside:
    """Make the scope's project private, or no longer. What it has proposed for every project is then for itself."""
    vault = scope.vault
    with transaction(vault, "project") as staged:
        privacy.mark(staged, name := scope.bind(staged), private)
        if not private:
            return Outside()
        draft, commits = Draft(staged), {*marks.staged_binding(staged, name).commits}
        for proposal in [*draft.inbox]:
            save = proposal.fact
            is_new_and_global = save and save.folder == USER and not save.revises
            if save and is_new_and_global and quoted_projects.others_in(vault, proposal) == {memory.fold(name)}:
                draft.propose(replace(proposal, operations=(replace(save, folder=name, type="project"),)), quietly=True)
    known = marks.standing(marks.read_all(vault)[0])
    kin = (other for other, each in known.items() if commits & {*each.commits} and not each.is_apart_from(known[name]))
    public = [each for each in kin if not privacy.is_private(vault, each)]
    return Outside(quoted_projects.global_memories(vault, name), public)


def join(scope: Scope, other: str) -> None:
    """Make the scope's project part of another, which is private from then on if either was."""
    with transaction(scope.vault, "project") as staged:
        old, new = scope.bind(staged), _recorded(scope.vault, other)
        if old == new:  # This answers the question whether clones with different origins are one project.
            binding = marks.staged_binding(staged, old)
            marks.write(staged, old, replace(binding, origins_agreed=len(binding.urls)))
        else:
            _join(staged, old, new)
    follow_joins(scope.vault)


def tell_apart(scope: Scope, other: str) -> None:
    """Record that the scope's project is not another. If it has counted as that one, it starts afresh."""
    vault = scope.vault
    with transaction(vault, "project") as staged:
        name, other = scope.bind(staged), _recorded(vault, other)
        if name == other:
            _split_off(staged, scope, name)
            return
        ours, theirs = marks.staged_binding(staged, name), marks.staged_binding(staged, other)
        marks.write(staged, name, replace(ours, apart=[*dict.fromkeys([*ours.apart, theirs.key])]))


def follow_joins(vault: Vault) -> None:
    """Finish the joins that were cut short, or were made on another machine."""
    known = marks.read_all(vault)[0]
    moves = {name: new for name in known if known[name].joined and (new := marks.successor(known, name)) != name}
    for old, new in moves.items():
        if children(vault.home / old) or any(notes.walk(vault.notes / old, "")):
            with transaction(vault, "project") as staged:
                move_files(staged, old, new)
    move_sessions(vault, moves)


def move_files(staged: Transaction, old: str, new: str) -> None:
    """Stage moving a project's memories, notes, proposals and boards. Where a name is taken, both are kept."""
    vault = staged.vault
    for source in filter(Path.is_file, children(vault.home / old)):
        _move(staged, source, vault.home / new / source.name, old)
    for name, _ in notes.walk(vault.notes / old, ""):
        target = vault.notes / new / (f"{new}.md" if name == f"/{old}.md" else name[1:])
        _move(staged, vault.notes / old / name[1:], target, old)
    draft = Draft(staged)
    for proposal in [each for each in draft.inbox if old in (each.folder, each.origin)]:
        operations = tuple(_moved(each, old, new) for each in proposal.operations)
        origin = new if proposal.origin == old else proposal.origin
        draft.propose(replace(proposal, operations=operations, origin=origin), quietly=True)
    for path in children(board.folder(vault), ".json"):
        with suppress(Unreadable):
            if (found := board.read(staged, path)).brief.project == old:
                board.write(staged, replace(found, brief=replace(found.brief, project=new)))


def move_sessions(vault: Vault, moves: dict[str, str]) -> None:
    """Give the archived sessions of some projects to others, which already have what was learned from them."""
    archive = Archive(vault.settings.state_path)
    for record in archive.records() if moves else ():
        if record.project in moves:
            archive.move(record, moves[record.project], is_learned=True)


def _recorded(vault: Vault, name: str) -> str:
    found, known = bindings.named(vault, name), marks.standing(marks.read_all(vault)[0])
    if found not in known | vault.unrecorded:
        there = f"there are {', '.join(known)}" if known else "there is none yet"
        raise NotFound(f"no folder is known to belong to a project {one_line(name, 100)!r}; {there}")
    return found


def _join(staged: Transaction, old: str, new: str) -> None:
    ours, theirs = marks.staged_binding(staged, old), marks.staged_binding(staged, new)
    is_private = privacy.is_private(staged.vault, old) or privacy.is_private(staged.vault, new)
    both = theirs.with_marks_of(ours)
    doubts, apart = ([each for each in part if each != ours.key] for part in (both.doubts, both.apart))
    marks.write(staged, new, replace(both, doubts=doubts, apart=apart, origins_agreed=len(both.urls)))
    # The old binding stays, to lead the archive and the other machines to the new name.
    marks.write(staged, old, replace(ours, joined=theirs.key, private=is_private))
    if is_private:
        privacy.mark(staged, new, True)
    move_files(staged, old, new)


def _split_off(staged: Transaction, scope: Scope, name: str) -> None:
    vault, checkout = scope.vault, identify(scope.cwd)
    old = marks.staged_binding(staged, name)
    here = {checkout.root, *checkout.worktrees()}
    if scope.named_project or ({*old.folders} <= here and {*old.clones} <= {checkout.clone}):
        raise BadInput(f"this is project {name} itself; name another, or run this in a folder that should leave it")
    is_private = privacy.is_private(vault, name)
    new_name, new = bindings.new_project(vault, checkout, marks.read_all(vault)[0] | {name: old})
    new = new.seen_in(checkout).with_history(first_commit(checkout), checkout.worktrees())
    clones = {clone: origin for clone, origin in old.clones.items() if clone != checkout.clone}
    is_ours_alone = checkout.origin != old.identity and checkout.origin not in clones.values()
    rest = replace(
        old,
        roots=[each for each in old.roots if each not in here] or old.roots,
        worktrees=[each for each in old.worktrees if each not in here],
        origins=[each for each in old.urls if not (is_ours_alone and each == checkout.origin)],
        clones=clones,
    )
    marks.write(staged, name, rest)
    marks.write(staged, new_name, replace(new, apart=[old.key]))
    if is_private:
        privacy.mark(staged, new_name, True)


def _move(staged: Transaction, source: Path, target: Path, old: str) -> None:
    data = staged.read(source)
    if data is None or (target.exists() and target.samefile(source)):  # On a disk that ignores case they may be one.
        return
    staged.write(source, None)
    there = staged.read(target)
    if there is None or there == data:
        staged.write(target, data)
    elif target == staged.vault.distill_log(target.parent.name):
        staged.write(target, there.rstrip(b"\n") + b"\n" + data)
    else:
        for suffix in (f"-{old}" if number == 1 else f"-{old}-{number}" for number in count(1)):
            path, content = _renamed(target, data, suffix, is_memory=target.parent.parent == staged.vault.home)
            if staged.read(path) is None:
                staged.write(path, content)
                return


def _renamed(path: Path, data: bytes, suffix: str, *, is_memory: bool) -> tuple[Path, bytes]:
    suffix = suffix[-30:].replace(" ", "-")
    if is_memory and path.suffix.lower() == ".md":
        with suppress(Unreadable):
            found = memory.parse(data, path)
            found = replace(found, name=found.name[: memory.MAX_NAME - len(suffix)] + suffix)
            return path.with_name(file_of(found.name, found.limits)), memory.render(found)
    return path.with_stem(path.stem + suffix), data


def _moved(operation: Operation, old: str, new: str) -> Operation:
    changes = {key: new for key in ("folder", "project") if getattr(operation, key, None) == old}
    if target := getattr(operation, "target", ""):
        changes["target"] = target.replace(f"projects/{old}/{old}.md", f"projects/{new}/{new}.md").replace(
            f"projects/{old}/", f"projects/{new}/"
        )
    return replace(operation, **changes)
