"""A model as a source of facts: one call for each window of a session, within the daily cap."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from msgspec.structs import replace

from ..base.errors import ModelFailed
from ..base.model import Model, PromptTooLong
from ..base.text import tokens
from ..evidence import cite
from ..sessions.archive import Record
from ..state.activity import Activity
from ..vault import lookup, privacy
from ..vault.layout import Vault
from . import distil, model_reply, screening
from .context_size import ContextSize, PromptWasCut
from .cursor import MODEL, Cursor, Position
from .reliability import TRIAL, Conduct, Reliability
from .report import Report
from .source import Batch, Postponed, Unread

DAILY_CAP = "daily cap"
_MAX_FAILURES_IN_A_ROW = 3


class ModelSource:
    """The model of one run. It adds the tokens that it spends to the run's report."""

    name = MODEL

    def __init__(self, vault: Vault, model: Model, report: Report, *, dry_run: bool) -> None:
        self._vault, self._model, self._report, self._dry_run = vault, model, report, dry_run
        self._settings = vault.settings.distill
        self._activity = Activity(vault.settings.state_path)
        self._failures_in_a_row = 0
        self._context = ContextSize(self._settings)
        self._reliability = Reliability(vault.settings.state_path, dry_run=dry_run)

    def may_read(self, record: Record) -> bool:
        model = self._model_for(record)
        return model is not None and not self._reliability.of(model.name(record.route)).has_failed

    def start(self, cursor: Cursor) -> Position:
        return cursor.of(self.name).position

    def estimate(self, unread: Unread) -> int:
        return sum(window.tokens + tokens(distil.SYSTEM) for window in self._windows(unread) if window.lines)

    def batches(self, unread: Unread) -> Iterator[Batch]:
        done = unread.start
        opening = None if done.events else next((each.seq for _, each in unread.events() if each.role == "human"), None)
        try:
            for window in self._windows(unread):
                yield self._distil(unread.record, window, opening) if window.lines else Batch(window.end)
                done = window.end
        except PromptWasCut:
            yield from self.batches(replace(unread, start=done))
        yield Batch(Position(unread.record.count))

    def _model_for(self, record: Record) -> Model | None:
        """Return the model that may see a session. A private project reaches none but its session's own."""
        if not privacy.is_private(self._vault, record.project):
            return self._model
        return self._model.own() if record.route else None

    def _windows(self, unread: Unread) -> Iterator[distil.Window]:
        events = unread.events()
        done, offset = unread.start
        if done and not offset:
            # "No, the other one" makes sense only after the reply that it answers.
            last = islice(enumerate(unread.archive.events(unread.record)), done - 1, done)
            events = chain(((number, event) for number, event in last if event.role == "assistant"), events)
        return distil.windows(events, self._context.window, offset)

    def _distil(self, record: Record, window: distil.Window, opening: int | None) -> Batch:
        if self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW:
            raise Postponed  # The model is down, and asking for every session would not help.
        model = self._model_for(record)
        if model is None:
            raise Postponed  # The project was made private a moment ago.
        if self._reliability.of(model.name(record.route)).has_failed:
            raise Postponed  # It failed on an earlier window. The rest is left for another model.
        try:
            prompt = distil.prompt(window, lookup.of_project(self._vault, record.project)[0])
            reply = model_reply.parse(self._ask(model, record, prompt))
        except ModelFailed:
            self._failures_in_a_row += 1
            raise
        self._failures_in_a_row = 0
        placed = [replace(fact, found=cite.find(fact.quote, window.events)) for fact in reply.facts]
        answer = screening.Answer(placed, opening)
        facts, problems = answer.check(self._conduct(model, record, window, answer))
        seqs = [window.events[0].seq, window.events[-1].seq]
        return Batch(
            window.end, facts, window.events, [*reply.problems, *problems], {"events": seqs}, reply.corrections
        )

    def _conduct(self, model: Model, record: Record, window: distil.Window, answer: screening.Answer) -> Conduct:
        """Add an answer to what is known of a model, and put it on trial the first time that its word would count."""
        name, quoted = model.name(record.route), {fact.found.event.seq for fact in answer.facts if fact.found}
        conduct = self._reliability.note_unlikely(name, len(window.unlikely), len(window.unlikely & quoted))
        if not conduct.is_tried and answer.rests_on_the_model:
            with suppress(ModelFailed, Postponed, PromptWasCut):  # The facts are paid for, and can still be proposed.
                reply = self._ask(model, record, distil.prompt(distil.whole(TRIAL), []))
                conduct = self._reliability.note_trial(name, model_reply.parse(reply).facts)
        return conduct

    def _ask(self, model: Model, record: Record, prompt: str) -> str:
        cost, cap = tokens(distil.SYSTEM) + tokens(prompt), self._settings.daily_tokens
        # The longest reply is reserved too. Under a cap too small for that, one call may take the whole day's tokens.
        reservation = self._activity.reserve(max(cost, min(cost + self._settings.max_tokens, cap)), cap)
        if reservation is None:
            message = f"learning waits: it would pass distill.dailyTokens ({cap:,}); it goes on tomorrow, or raise that"
            self._activity.fail(DAILY_CAP, message)
            raise Postponed
        self._activity.succeed(DAILY_CAP)
        try:
            completion = model.complete(distil.SYSTEM, prompt, record.route)
        except ModelFailed as error:
            self._activity.settle(reservation, 0)
            if isinstance(error, PromptTooLong) and self._context.shrink(cost):
                raise PromptWasCut from None
            raise
        spent = completion.tokens or cost + tokens(completion.text)
        self._activity.settle(reservation, spent)
        self._report.tokens += spent
        self._context.check(cost, completion.prompt_tokens)
        return completion.text
