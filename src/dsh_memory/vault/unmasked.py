"""This module keeps the memories that a sync has removed as erased, until their words are masked on this machine.

They are recorded in the transaction that removes them, since afterwards nothing else would tell what to mask.
"""

from pathlib import Path

from ..base import files
from ..state import kinds
from .layout import Vault
from .memory import Memory, parse, render
from .transaction import Transaction


def exist(vault: Vault) -> bool:
    return files.modified(_path(vault)) > 0


def add(staged: Transaction, memories: list[Memory]) -> None:
    if memories:
        new = [(f"{each.folder}/{each.file}", render(each).decode()) for each in memories]
        staged.write(_path(staged.vault), files.pretty_json([*_texts(staged.vault), *new]))


def read(vault: Vault) -> list[Memory]:
    return [parse(text.encode(), Path(name)) for name, text in _texts(vault)]


def clear(staged: Transaction) -> None:
    staged.write(_path(staged.vault), None)


def _texts(vault: Vault) -> list[tuple[str, str]]:
    return files.read_cache(_path(vault), list[tuple[str, str]]) or []


def _path(vault: Vault) -> Path:
    return kinds.UNMASKED.within(vault.local)
