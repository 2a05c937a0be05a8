"""This module writes files privately and whole or not at all, and takes locks between processes."""

import os
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from .errors import Busy, Unreadable
from .text import random_hex

T = TypeVar("T")

TEMP_SUFFIX = ".tmp-dsh-memory"

# Windows will not replace or remove a file that a reader, an indexer or a virus scanner has open, which is seldom for
# long. These are the seconds to wait before each further try.
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6, 1)
_LONGEST_ON_WINDOWS = 248  # Characters in a folder's path, unless long paths are on. A file's may have 12 more.


def make_folder(folder: Path) -> None:
    """Make a folder and its missing parents, all of them private to the user."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)


def read_bytes(path: Path) -> bytes | None:
    try:
        try:
            return path.read_bytes()
        except PermissionError:
            if os.name != "nt" or path.is_dir():
                raise
            return _patiently(path.read_bytes, _PAUSES[:3])  # Windows refuses for a moment while a file is replaced.
    except (FileNotFoundError, NotADirectoryError):
        return None


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return 0


def modified(path: Path) -> int:
    """Return when a file was last changed, in epoch milliseconds, or 0 if it is gone."""
    try:
        return path.stat().st_mtime_ns // 1_000_000
    except (FileNotFoundError, NotADirectoryError):
        return 0


def decode(data: bytes, path: Path) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_json(path: Path, kind: type[T]) -> T:
    return parse_json(path.read_bytes(), path, kind)


def parse_json(data: bytes, path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(decode(data, path), type=kind)
    except msgspec.DecodeError as error:
        raise Unreadable(f"{path} is damaged: {error}") from None


def read_cache(path: Path, kind: type[T]) -> T | None:
    """Read a JSON file that can be made again. Return None if it is missing or damaged."""
    try:
        return read_json(path, kind)
    except (OSError, Unreadable):
        return None


def write_cache(path: Path, value: object) -> None:
    write(path, msgspec.json.encode(value), sync=False)


def pretty_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def write(path: Path, data: bytes, *, sync: bool = True) -> None:
    """Replace a file in one step. It keeps its permissions; a new one is private."""
    make_folder(path.parent)
    temp = path.with_name(f".{random_hex(8)}{TEMP_SUFFIX}")
    try:
        with open(temp, "xb", opener=_private) as file:
            file.write(data)
            file.flush()
            if sync:
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            _copy_permissions(path, temp)
        rename(temp, path)
    finally:
        with suppress(OSError):  # It is gone if all went well, and otherwise the first error is the one to report.
            _unlink_now(temp)
    if sync:
        sync_folder(path.parent)


def rename(source: Path, target: Path) -> None:
    """Move a file over another, and try again for two seconds if that is refused."""
    _patiently(lambda: _despite_read_only(target, lambda: source.replace(target)), _PAUSES)


def unlink(path: Path) -> None:
    """Remove a file if it is there. On Windows, try again for two seconds if that is refused."""
    _patiently(lambda: _unlink_now(path), _PAUSES if os.name == "nt" else ())


def create(path: Path, data: bytes, *, like: Path | None = None, sync: bool = True, exclusive: bool = False) -> None:
    """Write in place, with the permissions of the file `like` if there is one. A failure leaves no file."""
    make_folder(path.parent)
    handle = open(path, "xb" if exclusive else "wb", opener=_private)  # noqa: SIM115
    try:
        with handle as file:
            file.write(data)
            file.flush()
            if like and like.exists():
                _copy_permissions(like, path)
            if sync:
                os.fsync(file.fileno())
    except OSError:
        unlink(path)
        raise


def append(path: Path, data: bytes, *, sync: bool = True) -> None:
    make_folder(path.parent)
    with open(path, "ab", opener=_private) as file:
        file.write(data)
        file.flush()
        if sync:
            os.fsync(file.fileno())


def remove(path: Path) -> list[Path]:
    """Remove a file or a folder if it is there, and return the files that the system would not let go.

    A folder's own files go before its subfolders, since a manifest among them would say that the rest is whole.
    """
    is_folder = path.is_dir()
    left = _refused([*_files_under(path)] if is_folder else [path])
    for pause in _PAUSES[:3]:
        if left:
            time.sleep(pause)
            left = _refused(left)
    if is_folder:
        import shutil  # It is slow to import, and readers remove no folder.

        shutil.rmtree(path, ignore_errors=True)  # Only folders are left to remove, and they hold no text.
    return left


def explained(error: BaseException) -> str:
    """Return an error's message, with the likely cause where Windows' own words would mislead."""
    if os.name != "nt" or not isinstance(error, OSError) or not error.filename:
        return str(error)
    if isinstance(error, PermissionError):
        return f"{error}. If another program has it open, close that"
    if max(len(str(name)) for name in (error.filename, error.filename2)) >= _LONGEST_ON_WINDOWS:
        return f"{error}. The path may be too long; turn on long paths in Windows, or use a shorter folder"
    return str(error)


def sync_folder(folder: Path) -> None:
    # Windows cannot open a folder, and some network file systems cannot sync one.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def locked(path: Path, purpose: str, wait: float = 15) -> Iterator[None]:
    """Hold an OS lock, which a crash cannot leave behind. Raises Busy, naming the holder, after `wait` seconds."""
    from filelock import FileLock, Timeout  # Slow to import, and readers never lock.

    make_folder(path.parent)
    holder = path.with_suffix(".holder")
    lock = FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout=wait, poll_interval=0.005)
    except Timeout:
        name = (read_bytes(holder) or b"another process").decode("utf-8", "replace")
        raise Busy(f"{name} has held {path} for over {wait:g} s; try again when it has finished") from None
    try:
        create(holder, f"process {os.getpid()} ({purpose})".encode(), sync=False)
        yield
    finally:
        lock.release()


def _patiently(work: Callable[[], T], pauses: Sequence[float]) -> T:
    for pause in pauses:
        with suppress(PermissionError):
            return work()
        time.sleep(pause)
    return work()


def _despite_read_only(path: Path, change: Callable[[], object]) -> None:
    """Replace or remove a file. Only Windows refuses that for a read-only one, such as any of git's objects."""
    try:
        change()
    except PermissionError:
        if os.name != "nt" or os.access(path, os.W_OK) or not path.is_file():
            raise
        path.chmod(stat.S_IWRITE)
        change()


def _unlink_now(path: Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        _despite_read_only(path, path.unlink)


def _refused(paths: list[Path]) -> list[Path]:
    """Remove files, and return those that could not be removed."""
    left = []
    for path in paths:
        try:
            _unlink_now(path)
        except OSError:
            left.append(path)
    return left


def _files_under(folder: Path) -> Iterator[Path]:
    """Yield a folder's files and then those of its subfolders. A link is not followed, and neither is a junction."""
    try:
        paths, real = [*folder.iterdir()], folder.resolve()
    except FileNotFoundError:
        return
    subfolders = [path for path in paths if path.is_dir() and path.resolve() == real / path.name]
    yield from (path for path in paths if path not in subfolders)
    for subfolder in subfolders:
        yield from _files_under(subfolder)


def _copy_permissions(source: Path, target: Path) -> None:
    target.chmod(stat.S_IMODE(source.stat().st_mode))


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)
