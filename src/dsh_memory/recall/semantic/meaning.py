"""Keeping the vectors in step with the index, and asking them."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from msgspec import Struct

from ...base import files
from ...base.errors import Busy
from ...language.terms import has_cjk
from ...state import forget, kinds
from ...vault import privacy
from ...vault.layout import Vault
from ...vault.memory import fold
from ..rows import Row
from ..sources import RowSource
from ..view import View
from . import models
from .backlog import Progress, Work, text_of
from .encoder import Floats
from .vectors import Vectors, fill, number, packed

_NEAREST = 40
# Shares of the way from unrelated to equal that an answer must reach. A model that finds unrelated texts half alike
# also gives a true match less of what is left, so the share goes from the first figure to the second as that rises.
_UNRELATED_AT, _ANSWERS = (0.1, 0.6), (0.42, 0.21)
_STANDS_OUT = 0.2  # And by this share it must pass the store's usual row.
_LONE = 0.75  # Of both, for one word, which is never as like a sentence as a question is.
# Shares that make two texts the same. In one language, two rules that differ in one noun come close to the first.
_SAME, _TRANSLATED = 0.75, 0.6
_WEAKEST = 0.25  # A closest row that is less close than this does not get the whole weight.
_UNSAVED = 12  # Candidates without a vector that a recall embeds for itself.
# Unrelated sentences. Models differ in how alike they find those, and these measure it.
_UNRELATED = (
    "The build fails on the second run.",
    "Use tabs in every file.",
    "Who owns the billing dashboard?",
    "We meet again after lunch.",
    "日志保留三十天。",
    "这个按钮的颜色太浅了。",
    "先给客户发一封邮件。",
)


class Near(Struct):
    """The rows that are closest to a query, and a way to score others."""

    rows: list[Row]
    # Of some rows, from 0 for a usual one to 1 for the closest; and whether each is close enough to be an answer.
    score: Callable[[Sequence[Row]], dict[int, tuple[float, bool]]]


class Meaning:
    def __init__(self, vault: Vault, *, download: bool) -> None:
        """Load the model. Raises Unreadable."""
        self._vault, self._model = vault, models.load(vault.settings.semantic, download=download)
        self._root = kinds.VECTORS.within(vault.settings.state_path)
        self._lock = kinds.LOCKS.within(vault.settings.state_path) / "vectors.lock"

    def may_see(self, project: str) -> bool:
        return not (self._model.is_remote and project and fold(project) in privacy.withheld(self._vault))

    def update(
        self, sources: Sequence[RowSource], track: Callable[[Sequence[Any]], Iterable[Any]], most: int | None
    ) -> int:
        """Embed what is new, or only about `most` rows of it. Returns how many sources are left."""
        vectors, path = self._vectors, self._vectors.folder / "progress.json"
        watch = forget.Watch(self._vault.settings.state_path)
        vectors.refresh()
        progress = files.read_cache(path, Progress) or Progress()
        if not vectors.parts.keys() >= {*progress.parts}:  # One is lost or damaged; the others still save work.
            progress = Progress()
        todo = [each for each in sources if not progress.is_done(each)]
        gone = progress.sources.keys() - {each.name for each in sources}
        if most == 0 or not (todo or gone):
            return len(todo)
        with suppress(Busy), files.locked(self._lock, "embedding", wait=0):
            for other in (each for each in self._root.glob("*") if each != vectors.folder):
                shutil.rmtree(other, ignore_errors=True)  # Another model's.
            try:
                Work(self._model, vectors, progress, most, self.may_see).run(track(todo), gone)
            finally:
                watch.drop_if_outdated(self._root)
        return sum(not progress.is_done(each) for each in todo)

    def near(self, view: View, text: str, project: str | None) -> Near:
        query = self._unit([text])[0]
        # What all of a store's rows have in common says nothing about any, so they are ranked without it.
        centre = self._vectors.mean(self._probe)
        directions = np.array([query, _normalised((query - centre)[None])[0], centre], np.float32)

        def compared(products: Floats) -> tuple[Floats, Floats]:
            lengths = np.sqrt(np.maximum(1 - 2 * products[:, 2] + centre @ centre, 1e-6))
            return products[:, 0], (products[:, 1] - directions[1] @ centre) / lengths

        ids, products = self._vectors.products(directions, None if project is None else [number(project), number("")])
        plain, centred = compared(products)
        best = max(float(centred.max(initial=0)), _WEAKEST)
        is_lone = len(text.strip()) <= 3 if has_cjk(text) else len(text.split()) == 1
        room = (1 - self._floor) * (_LONE if is_lone else 1)
        usual = float(np.median(plain)) if len(plain) >= _NEAREST else self._floor
        share = float(np.interp(self._floor, _UNRELATED_AT, _ANSWERS))
        enough = max(self._floor + share * room, usual + _STANDS_OUT * room)

        def score(rows: Sequence[Row]) -> dict[int, tuple[float, bool]]:
            """Score rows by their own texts, so that a vector that is out of date can never speak for one."""
            names, vectors = self._of_rows(rows)
            pairs = zip(names, *(compared(vectors @ directions.T) if names else ((), ())), strict=True)
            return {name: (min(1, max(0, float(rank) / best)), bool(alike >= enough)) for name, alike, rank in pairs}

        nearest = np.argpartition(-centred, _NEAREST)[:_NEAREST] if len(ids) > _NEAREST else slice(None)
        return Near(view.lookup("id", ids[nearest].tolist(), _NEAREST), score)

    def alike(self, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Pair each text with the earlier ones that are like it."""
        vectors, scripts = self._cached(texts), np.array([*map(has_cjk, texts)])
        for later, vector in enumerate(vectors):
            scores = vectors[:later] @ vector
            least = np.where(scripts[:later] == scripts[later], _SAME, _TRANSLATED)
            close = np.flatnonzero(scores >= self._floor + least * (1 - self._floor))
            yield from ((int(earlier), later) for earlier in sorted(close, key=lambda at: -scores[at])[:5])

    @cached_property
    def _probe(self) -> Floats:
        return self._unit(_UNRELATED)

    @cached_property
    def _floor(self) -> float:
        return float((self._probe @ self._probe.T)[np.triu_indices(len(_UNRELATED), 1)].mean())

    @cached_property
    def _vectors(self) -> Vectors:
        # An endpoint can come to serve another model under the same name, which its answer to the probe gives away.
        folder = self._root / f"{self._model.name[:16]}-{self._probe.shape[1]}"
        known = files.read_cache(folder / "probe.json", list[float])
        if known is None or len(known) != self._probe.shape[1] or float(self._probe[0] @ np.array(known)) < 0.99:
            shutil.rmtree(folder, ignore_errors=True)
            files.write_cache(folder / "probe.json", self._probe[0].tolist())
        return Vectors(folder)

    def _unit(self, texts: Sequence[str]) -> Floats:
        return _normalised(self._model.embed(texts))

    def _cached(self, texts: Sequence[str]) -> Floats:
        """Return the vectors of texts that are no rows, and keep them under a source of their own."""
        self._vectors.refresh()
        known = self._vectors.of_texts(texts)
        if new := fill(known, texts, self._model.embed):
            part = packed([(0, number(text), 0, 0) for text in new], np.array([known[text] for text in new]))
            known.update(zip(new, part.vectors, strict=True))  # As the next caller will get them.
            self._vectors.add(part)
        return _normalised(np.array([known[text] for text in texts], np.float32))

    def _of_rows(self, rows: Sequence[Row]) -> tuple[list[int], Floats]:
        texts = {row.id: text_of(row) for row in rows if row.role != "tool"}
        known = self._vectors.of_texts(texts.values())
        lacking = (row for row in rows if row.id in texts and texts[row.id] not in known)
        allowed = (texts[row.id] for row in lacking if self.may_see(row.project))
        fill(known, islice(allowed, _UNSAVED), self._model.embed)
        names = [name for name, text in texts.items() if text in known]
        return names, _normalised(np.array([known[texts[name]] for name in names], np.float32, ndmin=2))


def _normalised(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit
