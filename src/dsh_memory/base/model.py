"""This module defines what we ask of a language model, however it is reached."""

from typing import Protocol

from msgspec import Struct

from .errors import ModelFailed


class Route(Struct, frozen=True):
    """A route names a model as DSH does, by its provider and its name."""

    provider: str
    model: str


class Completion(Struct):
    text: str
    tokens: int = 0  # Of the prompt and the reply together, or 0 if the model did not say.
    prompt_tokens: int = 0  # As many as the model read, which is fewer than were sent if it cut the prompt.


class PromptTooLong(ModelFailed):
    """The model refused a prompt that does not fit in its context."""


class Model(Protocol):
    def complete(self, system: str, prompt: str, route: Route | None) -> Completion:
        """Make one call without tools. `route` is the model that the session itself used. Raises ModelFailed."""

    def name(self, route: Route | None) -> str:
        """Say which model a call with this route would reach."""

    def own(self) -> "Model | None":
        """Return a model that calls only each session's own model, or None. A private project may use no other."""
