"""This module tells whether something other than a change of the command may be why it passed.

An agent seldom repeats a command word for word. So whatever has helped, there is mostly a change to credit.
"""

import re

from .attempts import Attempt
from .change import Change
from .steps import LEXICON, Step, bare, is_path, leaf


class Retry:
    """A retry is a step that may have done the job of a failing one, with all that happened between the two."""

    def __init__(self, failed: Attempt, step: Step, calls: list[Attempt], other: Step) -> None:
        """`calls` are those after the failure, up to the one that has the `other` step."""
        self._failed, self._step, self._calls, self._other = failed, step, calls, other
        *between, self._passed = calls
        self.between = [each for attempt in between for each in attempt.done]
        self._done = [*self.between, *self._passed.steps[: self._passed.steps.index(other)]]

    def is_explained_by(self, change: Change) -> bool:
        if change.kind == "path":  # It may have been made in the meantime.
            return not any(each.edits and leaf(change.old) in map(leaf, each.operands) for each in self._done)
        if change.is_named:
            return not (self._was_installed or LEXICON["passing trouble"].search(self._failed.error))
        if self._was_edited or self._may_be_the_persons_doing(change):
            return False
        if change.kind == "preparation":  # Trouble that passes is gone after any step that takes a while.
            is_passing = LEXICON["passing trouble"].search("\n".join(self._failed.output))
            return not is_passing or bool(LEXICON["starting"].search(change.new))
        return not (self._was_prepared or self._has_another_change(change) or self._is_beside_the_point(change))

    @property
    def _was_installed(self) -> bool:
        """Whether the very thing that the error missed was installed, so that the failing form may work as well."""
        own = {each.text for each in self._failed.steps}
        return any(
            name in self._step.words and self._failed.names(name)
            for each in self._done
            if "install" in each.job[:2] and each.text not in own
            for name in each.job[each.job.index("install") + 1 :]
        )

    @property
    def _was_edited(self) -> bool:
        return self._passed.edits > self._failed.edits or any(each.edits for each in self._done)

    @property
    def _was_prepared(self) -> bool:
        """Whether something was installed or started, or a script was run of which we know nothing."""
        own = {each.text for each in self._failed.steps}
        return any(
            each.prepares or each.ending == "&" or (each.is_script and each.program != self._other.program)
            for each in self._done
            if each.text not in own
        )

    def _may_be_the_persons_doing(self, change: Change) -> bool:
        """Tell whether the person spoke in between, of something else. They may have logged in or started a server."""
        said = " ".join(text for attempt in self._calls for text in attempt.said)
        return bool(said) and _words(said).isdisjoint(_words(change.new) - _words(change.old))

    def _has_another_change(self, change: Change) -> bool:
        """Tell whether the folder, a variable or a file is another one as well."""
        step, other = self._step, self._other
        has_moved = other.folder or self._passed.workdir != self._failed.workdir
        here, there = step.folder or self._failed.workdir, other.folder or self._passed.workdir
        if change.kind != "folder" and has_moved and leaf(here) != leaf(there):
            return True
        if change.kind != "variable" and not {*other.settings} <= {*step.settings}:
            return True
        olds, news = ({*map(bare, filter(is_path, each.operands))} for each in (step, other))
        # A fuller path may lead to the same file, but not if the first led to none.
        return any(
            self._failed.lacks_file or not (old.endswith(new) or new.endswith(old))
            for old in olds - news
            for new in news - olds
            if leaf(old) == leaf(new)
        )

    def _is_beside_the_point(self, change: Change) -> bool:
        """Tell whether the failure was of a sort that such a change does not mend."""
        output = "\n".join(self._failed.output)
        if LEXICON["passing trouble"].search(output):
            return not LEXICON["another address"].search(change.new)
        if LEXICON["not trusted"].search(output):  # To name whom to trust is a fix. Any other setting ends the check.
            return change.kind in ("addition", "variable") and not is_path(change.new)
        if change.kind != "addition":
            return False
        # A flag mostly gives git another job, as in `git checkout -b`. Where one is needed, git says so.
        if self._step.name == "git" and self._step.edits:
            return change.new.split()[0] not in re.findall(r"[\w-]+", output)
        return not output


def _words(text: str) -> set[str]:
    return {*re.findall(r"(?a)\w{2,}", text.lower())}
