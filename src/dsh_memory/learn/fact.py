"""What a source claims to have found. Nothing in it is believed until `trust` has checked it."""

from msgspec import Struct

from ..evidence.cite import Found
from ..vault.memory import Type
from ..when.when import When

UNSURE = "it may be meant only for the task at hand"  # The one doubt that a second mention settles.
REPLY_LANGUAGE = "reply-language"  # One name, so that asking for another language is seen as a change.


class Fact(Struct, frozen=True):
    name: str
    description: str
    type: Type
    body: str
    quote: str
    found: Found | None = None  # Where the quote lies, if that is known. Else the judge looks for it.
    # The body is the quote itself, so there is no wording to check. Only code sets this, never a model's reply.
    is_verbatim: bool = False
    # Whoever named it knew the existing memories, so the name of one of those means that memory.
    is_named_on_purpose: bool = True
    action: str = ""  # What a model says that it does to the memory of this name: add, update or replace.
    gives_way: bool = False  # The cues have the same words, and keep them if this wording is in doubt.
    score: float = 0.7  # Its rank in the inbox.
    doubt: str = ""  # Why its source would not have it saved unasked.
    when: When | None = None  # The occasion on which it is given. No source can make a guard.
    machine: str = ""  # `base.machine.this()` if it holds only there. With type `user` it holds in every project there.
