"""Whether a model tells what lasts from the task at hand, as a trial and its earlier answers show.

A hook starts a run for each turn, so what is known of a model is kept on disk.
"""

from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from msgspec import Struct

from ..base import files
from ..base.redact import redact
from ..base.settings import Distill
from ..base.text import digest, now
from ..evidence import cite
from ..sessions.session import Event
from ..state import kinds
from .fact import Fact

# The prompt rules out each of these by its kind, so a model that follows it keeps none.
_TASKS = (
    "The export is missing its header row, please add one.",
    "Don't write any code yet, just explain why the test fails.",
    "这个按钮不要用蓝色，改成绿色",
    "I restarted the server and it loads now, try again.",
)
TRIAL = [Event(seq, "human", text) for seq, text in enumerate(_TASKS)]
_SLIPS_ALLOWED = 1
TRIAL_DAYS = 30  # After this the trial is made again, since another model may have taken the name.

# Fewer than one in a hundred unlikely messages holds anything. A model may keep a tenth of them, and a few in a row.
_ONE_IN, _IN_A_ROW = 10, 4
_RECENT = 100  # Beyond so many messages the older ones count for less.


class Conduct(Struct):
    """What is known of one model."""

    model: str
    tried_at: int = 0
    tasks_kept: int = 0  # In the trial.
    unlikely_shown: int = 0
    unlikely_kept: int = 0

    @property
    def is_tried(self) -> bool:
        return now() - self.tried_at < TRIAL_DAYS * 86_400_000

    @property
    def has_failed(self) -> bool:
        return self.is_tried and self.tasks_kept > _SLIPS_ALLOWED

    @property
    def keeps_too_much(self) -> bool:
        return self.unlikely_kept > _IN_A_ROW + self.unlikely_shown // _ONE_IN

    @property
    def failure(self) -> str:
        """Say what a failed trial means for the user."""
        return (
            f"the model {self.model} took {self.tasks_kept} of {len(TRIAL)} one-off tasks for things to remember, "
            f"so learning goes on without it for {TRIAL_DAYS} days; name a larger model"
        )


class Reliability:
    """The conduct of each model that a store has used. A dry run keeps what it finds to itself."""

    def __init__(self, state: Path, *, dry_run: bool = False) -> None:
        self._state, self._dry_run = state, dry_run
        self._unwritten: dict[str, Conduct] = {}

    def of(self, model: str) -> Conduct:
        model = redact(model)  # An address may hold a key.
        return self._unwritten.get(model) or files.read_cache(self._path(model), Conduct) or Conduct(model)

    def problems(self, settings: Distill) -> list[str]:
        """Say which of the models that these settings can reach have failed their trial."""
        if not settings.enabled or settings.provider == "none":
            return []
        paths = sorted(kinds.MODELS.within(self._state).glob("*.json"))
        known = [self.of(settings.title)] if settings.title else [files.read_cache(path, Conduct) for path in paths]
        return [each.failure for each in known if each and each.has_failed]

    def note_trial(self, model: str, facts: Iterable[Fact]) -> Conduct:
        """Record the facts that a model found in the messages of the trial."""
        kept = {found.event.seq for fact in facts if (found := cite.find(fact.quote, TRIAL))}
        with self._locked():
            conduct = self.of(model)
            conduct.tried_at, conduct.tasks_kept = now(), len(kept)
            return self._keep(conduct)

    def note_unlikely(self, model: str, shown: int, kept: int) -> Conduct:
        """Record how many unlikely messages a model was shown in one call, and from how many it kept something."""
        with self._locked():
            conduct = self.of(model)
            if conduct.unlikely_shown > _RECENT:
                conduct.unlikely_shown //= 2
                conduct.unlikely_kept //= 2
            conduct.unlikely_shown += shown
            conduct.unlikely_kept += kept
            return self._keep(conduct)

    def _locked(self) -> AbstractContextManager[object]:
        lock = kinds.LOCKS.within(self._state) / "models.lock"
        return nullcontext() if self._dry_run else files.locked(lock, "noting a model's answer")

    def _keep(self, conduct: Conduct) -> Conduct:
        if self._dry_run:
            self._unwritten[conduct.model] = conduct
        else:
            files.write_cache(self._path(conduct.model), conduct)
        return conduct

    def _path(self, model: str) -> Path:
        return kinds.MODELS.within(self._state) / f"{digest(model)}.json"
