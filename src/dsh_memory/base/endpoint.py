"""A language model behind an OpenAI-compatible endpoint, and the client that talks to any such endpoint."""

import re
import time
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from .errors import BadInput, ModelFailed
from .model import Completion, PromptTooLong, Route
from .settings import Distill
from .text import one_line

if TYPE_CHECKING:
    import openai
    from openai.types.chat import ChatCompletion

_SENT_HEADERS = ("host", "accept", "accept-encoding", "content-length", "content-type", "user-agent")
_TRIES = 3  # While the endpoint is busy or broken.
_LONGEST_PAUSE = 20  # Seconds.
_NO_THINKING = {"thinking": {"type": "disabled"}}  # As DeepSeek spells it.
# Fields that we can do without, each with those that take its place. An endpoint that refuses one names it.
_OPTIONAL = ("max_tokens", "temperature", "response_format", "reasoning_effort", "thinking")
_TOO_LONG = re.compile(r"(?i)context[ _](?:size|length|window)|prompt is too long")
_HINTS = {
    401: "check DSH_MEMORY_API_KEY",
    402: "check the account's balance",
    403: "check DSH_MEMORY_API_KEY, and that it may use this model",
    404: "check the model's name, and that the address ends in /v1",
}


def client(url: str, api_key: str, *, timeout: float, retries: int) -> "openai.OpenAI":
    """Make a client that sends an endpoint its own key and nothing else.

    The library takes keys, ids and headers from OPENAI_* variables, which were not set for this endpoint.
    """
    import openai  # It takes most of a second, and most runs make no call.

    def keep_only_ours(request: Any) -> None:
        for name in [name for name in request.headers if name not in _SENT_HEADERS]:
            del request.headers[name]
        request.headers["authorization"] = f"Bearer {api_key or 'none'}"
        request.headers["connection"] = "close"  # One left open would outlive its use by hours in the DSH bridge.

    http = openai.DefaultHttpxClient(event_hooks={"request": [keep_only_ours]}, follow_redirects=False)
    return openai.OpenAI(base_url=url, api_key="none", timeout=timeout, max_retries=retries, http_client=http)


class Endpoint:
    """It learns from refusals which fields its model takes, since models' names change faster than any list."""

    def __init__(self, settings: Distill) -> None:
        if not settings.url.startswith(("http://", "https://")):
            raise BadInput("DSH_MEMORY_MODEL_URL must start with http:// or https://, and usually ends in /v1")
        try:
            _ = urlsplit(settings.url).port
        except ValueError as error:
            raise BadInput(f"DSH_MEMORY_MODEL_URL is not an address: {error}") from None
        if not settings.model:
            raise BadInput("a model endpoint is set but no model; name one in DSH_MEMORY_MODEL")
        if not (settings.api_key.isascii() and settings.api_key.isprintable()):
            raise BadInput("DSH_MEMORY_API_KEY holds characters that no key has; copy it again")
        if reserved := {"messages", "model", "stream", "tools"} & settings.extra_fields.keys():
            raise BadInput(f"distill.extraFields may not set `{min(reserved)}`")
        self._settings = settings
        self._client: openai.OpenAI | None = None
        self._fields: dict[str, Any] = {
            "max_tokens": settings.max_tokens,
            "temperature": settings.temperature,
            "response_format": {"type": "json_object"},
        }
        if "deepseek" in f"{settings.url} {settings.model}".lower():
            self._fields |= _NO_THINKING  # It thinks unless told not to, and that counts against `max_tokens`.
        if "max_completion_tokens" in settings.extra_fields:
            del self._fields["max_tokens"]

    def name(self, route: Route | None) -> str:
        return self._settings.title

    def own(self) -> None:
        return None

    def complete(self, system: str, prompt: str, route: Route | None) -> Completion:
        import openai

        url = self._settings.url
        try:
            reply = self._send(system, prompt)
            text, usage = _text_of(reply.choices[0].message.content), reply.usage
            return Completion(text, usage.total_tokens or 0, usage.prompt_tokens or 0) if usage else Completion(text)
        except openai.APIStatusError as error:
            hint = f"; {_HINTS[error.status_code]}" if error.status_code in _HINTS else ""
            message = f"{url} answered HTTP {error.status_code}: {one_line(error.message, 200)}{hint}"
            if _TOO_LONG.search(error.message):
                raise PromptTooLong(message) from None
            raise ModelFailed(message) from None
        except openai.APITimeoutError:
            seconds = self._settings.timeout_seconds
            raise ModelFailed(f"{url} gave no answer within {seconds:g} s; raise distill.timeoutSeconds") from None
        except openai.OpenAIError as error:
            raise ModelFailed(f"{url} could not be reached: {error.__cause__ or error}") from None
        except (AttributeError, LookupError, TypeError, ValueError):
            # The library does not check replies: a login page comes back as a string.
            raise ModelFailed(f"{url} did not answer as an OpenAI-compatible endpoint does") from None

    def _send(self, system: str, prompt: str) -> "ChatCompletion":
        """Make the call. The library's own retries are off, since it would also ask a slow model again."""
        import openai

        settings, failures = self._settings, 0
        self._client = self._client or client(
            settings.url, settings.api_key, timeout=settings.timeout_seconds, retries=0
        )
        while True:
            try:
                return self._client.chat.completions.create(
                    model=settings.model,
                    messages=[{"role": "system", "content": system}, {"role": "user", "content": prompt}],
                    extra_body=self._fields | settings.extra_fields,
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if not self._give_up_a_field(error.message):
                    raise
            except (openai.RateLimitError, openai.InternalServerError) as error:
                failures += 1
                if failures == _TRIES:
                    raise
                time.sleep(_pause(error, failures))

    def _give_up_a_field(self, refusal: str) -> bool:
        """Stop sending the fields that a refusal names, and tell whether the request has changed."""
        if "enable_thinking" in refusal and "enable_thinking" not in self._fields | self._settings.extra_fields:
            self._fields["enable_thinking"] = False  # On DashScope, Qwen3 thinks only if its reply is streamed.
            return True
        if _TOO_LONG.search(refusal):  # It may name `max_tokens`, as a part of the sum.
            return False
        ours = [name for name in _OPTIONAL if name in self._fields and name not in self._settings.extra_fields]
        named = [name for name in ours if name in refusal]
        if "max_completion_tokens" not in refusal:  # Then it is the number that is wrong, and the user must hear so.
            named = [name for name in named if name != "max_tokens"]
        for name in named:
            del self._fields[name]
        if "max_tokens" in named:  # It is one of OpenAI's reasoning models, whose thinking counts against the limit.
            self._fields |= {"max_completion_tokens": self._settings.max_tokens, "reasoning_effort": "low"}
        return bool(named)


def _text_of(content: Any) -> str:
    """Return a message's text. Mistral's reasoning models give a list of parts, with their thinking among them."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part["type"] == "text")


def _pause(error: "openai.APIStatusError", failures: int) -> float:
    """Return how many seconds to wait: as long as the endpoint asks, or else longer with each failure."""
    for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", asked := error.response.headers.get(header, "")):
            return min(float(asked) * unit, _LONGEST_PAUSE)
    return failures / 2
