"""How much a model reads in one call. Ollama cuts a longer prompt without a word, so a cut must be noticed."""

from urllib.parse import urlsplit

from ..base.errors import ModelFailed
from ..base.settings import Distill
from ..base.text import tokens
from . import distil

_OLLAMA_PORT, _OLLAMA_CONTEXT = ":11434", 4096
_ROOM_FOR_THE_REPLY = 600
_SMALLEST_CUT = 1000  # No model reads less, so a lower count says nothing.
_SMALLEST_WINDOW = 100


class PromptWasCut(Exception):
    """The model read only part of a prompt, or refused it as too long. The windows are smaller from now on."""


class ContextSize:
    def __init__(self, settings: Distill) -> None:
        self.window = settings.max_transcript_tokens
        if settings.context_tokens:
            self._fit(settings.context_tokens)
        elif urlsplit(settings.url).netloc.endswith(_OLLAMA_PORT):
            self._fit(_OLLAMA_CONTEXT)

    def check(self, sent: int, read: int) -> None:
        """Compare our estimate of a prompt with what the model says it read. Raises PromptWasCut or ModelFailed."""
        # Contexts are powers of two. A count right at one, or far below the estimate, is the size of the context.
        # No context is 1,024 tokens, but that is the size of many a whole prompt.
        is_at_a_limit = any(abs(read - (1 << power)) <= 8 for power in range(11, 18)) and sent > 0.8 * read
        if read < _SMALLEST_CUT or not (is_at_a_limit or sent > 2 * read):
            return
        if not self.shrink(sent):
            raise ModelFailed(f"the model reads only {read:,} tokens of a prompt; give it a context of 4,096 or more")
        if sent > 1.2 * read:  # Else a whole prompt may have had that size by chance.
            self._fit(read)
        raise PromptWasCut

    def shrink(self, sent: int) -> bool:
        """Make the windows half as large as that of a prompt which did not fit. Tell whether they could be smaller."""
        before = self.window
        self.window = max(min(before, sent - tokens(distil.SYSTEM)) // 2, _SMALLEST_WINDOW)
        return self.window < before

    def _fit(self, context: int) -> None:
        # Code and JSON take more tokens than our estimate says.
        room = (context - _ROOM_FOR_THE_REPLY) * 0.85 - tokens(distil.SYSTEM) - distil.RELATED_TOKENS
        self.window = max(min(self.window, int(room)), _SMALLEST_WINDOW)
