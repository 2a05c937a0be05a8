"""The line that asks a host's own agent to save what a prompt says, so that no model of ours is needed."""

from ..language.first_look import may_hold_something_lasting
from .scoring import PROPOSE, SAVE, weigh

LINE = (
    "[memory-hint] If the user's message states a preference, convention or fact that will hold in later, unrelated "
    'work, call memory_write with op "remember", apply true, the fact as body and their exact words as quote. '
    "If it is only about the task at hand, do nothing and do not mention this."
)

# It is far lower than a proposal needs, because the agent judges the prompt again. It was set by cross-validation.
_LEAST_LIKELIHOOD = 0.06


def is_called_for(prompt: str) -> bool:
    """Tell whether a prompt may hold something lasting that the cues are not going to save by themselves."""
    # A host sends its own notifications through the same hook, inside a tag.
    if prompt.lstrip().startswith("<") or not may_hold_something_lasting(prompt):
        return False
    sentences = weigh(prompt)
    if any(each.score >= SAVE for each in sentences):
        return False
    return any(each.score >= PROPOSE or each.by_weights >= _LEAST_LIKELIHOOD for each in sentences)
