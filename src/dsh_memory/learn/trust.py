"""The trust table: what becomes of a fact depends on what the code finds about its quote, never on a model's word."""

import re
from functools import cached_property

from msgspec.structs import replace

from ..base.errors import BadInput
from ..base.redact import redact
from ..base.text import digest, now, one_line, printable
from ..evidence import cite
from ..evidence.cite import Found
from ..evidence.mask import BLOCK
from ..hosts.instructions import Instructions
from ..language import agreement, sentences
from ..language.authorship import may_be_pasted
from ..language.compare import Comparison, Relation, relation
from ..language.cues import has_project_details, is_for_another, is_task_for_another, reply_language
from ..language.foreign import is_foreign
from ..language.names import name_for
from ..language.statements import read
from ..language.terms import normalise
from ..language.voices import voice_of
from ..sessions.archive import Record
from ..sessions.session import SPECSTORY, Event
from ..vault import privacy
from ..vault.decisions import Decisions
from ..vault.draft import wording_hash
from ..vault.layout import USER
from ..vault.memory import MAX_BODY, MAX_DESCRIPTION, Citation, Limits, Memory, check_name, fold
from ..vault.operations import Evidence, Save
from ..vault.proposals import Proposal
from .fact import REPLY_LANGUAGE, UNSURE, Fact
from .known import Known, quotes_of
from .report import Refusal, Report

MAX_QUOTE = 2000
MAX_CITATIONS = 50  # Beyond this, hearing the same thing again adds nothing.
_NOT_STATED = {
    "question": "the quote is from a question",
    "what-if": "the quote is from a what-if",
    "one-off": "it was said for that occasion only",
    "retracted": "it seems to have been taken back",
    "pasted": "the quote looks like pasted or reported text",
}


_RIVALS = (Relation.CONTRADICTS, Relation.SAME, Relation.VARIES)  # A new fact may replace such a memory, in this order.


class _Refused(Exception):
    pass


class Judge:
    """Stages in a draft what may be saved or proposed of one session's facts, and says so in `report`."""

    def __init__(self, known: Known, record: Record, decisions: Decisions) -> None:
        self.report = Report()
        self.planned: list[Save] = []  # Whether saved or proposed.
        self._known, self._record, self._decisions = known, record, decisions
        vault = known.draft.staged.vault
        self._auto_save = vault.settings.auto_save
        self._is_private = privacy.is_private(vault, record.project)

    def consider(self, fact: Fact, events: list[Event]) -> None:
        """Save, propose or refuse a fact. Unless it says where its quote lies, look for that among `events`."""
        try:
            self._consider(fact, events)
        except _Refused as refusal:
            self.refuse(str(refusal), fact.name)

    def refuse(self, reason: str, name: str = "") -> None:
        self.report.refused.append(Refusal(reason, one_line(redact(name), 80), self._record.session.id))

    @cached_property
    def _instructions(self) -> list[str]:
        cwd = self._record.session.cwd
        return Instructions(cwd).statements if cwd else []

    def _consider(self, fact: Fact, events: list[Event]) -> None:
        found = fact.found or cite.find(fact.quote, events)
        if found is None:
            raise _Refused("the quote is not among what was said in the session")
        if len(found.quote) > MAX_QUOTE or len(fact.body) > MAX_BODY:
            raise _Refused(f"a quote may have {MAX_QUOTE:,} characters and a body {MAX_BODY:,}")
        evidence = cite.cite(self._record.session, self._record.source, found)
        if BLOCK in found.quote or self._decisions.cover(evidence.citation):
            raise _Refused("these words have been dealt with before")
        fact = _tidied(fact)
        if self._is_private and fact.type == "user":
            fact = replace(fact, type="project")
        elif fact.action in ("update", "replace") and not self._is_private:
            fact = self._in_folder_of_its_name(fact)
        old, repeats = self._target(fact, found)
        if not old and any(relation(fact.description, each) is Relation.SAME for each in self._instructions):
            raise _Refused("the project's AGENTS.md or CLAUDE.md says so already")
        if old and found.event.role != "human" and (repeats or Comparison(found.quote, _text(old)).restates):
            raise _Refused(f"the agent only repeated the memory {old.name}")
        if old and repeats and (len(old.citations) >= MAX_CITATIONS or self._record.session.host == SPECSTORY):
            return
        if old and not repeats and evidence.citation.said_at < old.time:
            raise _Refused(f"the memory {old.name} was said later, and stands")
        if fact.gives_way and (doubt := fact.doubt or _doubt(fact, found, None if repeats else old)):
            raise _Refused(f"the person's own words are kept in its place: {doubt}")
        operation = self._operation(fact, evidence, old, repeats)
        self.planned.append(operation)
        self._settle(operation, self._reason(fact, found, old, repeats), fact.score, found)

    def _in_folder_of_its_name(self, fact: Fact) -> Fact:
        """Give a change the type of the memory that it names, or that would stay beside it in the other folder."""
        folders = self._folder(fact), self._record.project, USER
        named = next(filter(None, (self._known.draft.named(folder, fact.name) for folder in folders)), None)
        return replace(fact, type=named.type) if named and named.folder != folders[0] else fact

    def _target(self, fact: Fact, found: Found) -> tuple[Memory | None, bool]:
        """Find the memory that a fact bears on, if any, and tell whether the fact says the same again."""
        folder = self._folder(fact)
        visible = [self._record.project] if self._is_private else [self._record.project, USER]
        texts = fact.body, fact.description, found.quote
        alike = [memory for name in visible for memory in self._known.memories_like(name, *texts)]
        limits = Limits(machine=fact.machine)
        # Two reminders may read alike and still be for different occasions.
        same_reach = [each for each in alike if each.limits == limits and fact.when in (None, each.when)]
        for memory in same_reach:
            if memory.folder in (folder, USER) and _says_again(fact, memory):
                return memory, True
        named = self._known.draft.named(folder, fact.name, limits)
        if fact.is_verbatim and fact.name == REPLY_LANGUAGE:
            # A model gives this memory a name of its own.
            others = (each for each in self._known.draft.memories(folder) if each.limits == limits)
            if named := named or next((each for each in others if reply_language(each.summary)), None):
                is_same = _language(fact.body) == _language(named.statement)
                return named, is_same and read(fact.body).is_negative == read(named.statement).is_negative
        # Only memories that hold in the same places can conflict: a project may differ from the person's habit.
        peers = [(each, relation(fact.description, each.summary)) for each in same_reach if each.folder == folder]
        twin = next((each for each, how in peers if how is Relation.SAME), None)
        # A description may be cut short, and the person's own words have been compared whole above.
        if twin and not (named or fact.is_verbatim):
            return twin, True
        if named and fact.is_named_on_purpose:
            return named, False
        if found.event.role != "human":
            return next((each for each in alike if Comparison(found.quote, _text(each)).restates), None), False
        rivals = [each for wanted in _RIVALS for each, how in peers if how is wanted]
        return next(iter(rivals), None), False

    def _reason(self, fact: Fact, found: Found, old: Memory | None, repeats: bool) -> str:
        """Say why a person must be asked, or return an empty text if the fact may be saved."""
        rewrites = old if not repeats else None
        if rewrites and rewrites.hand_edited:
            return f"it would overwrite your edit of {rewrites.name}"
        if rewrites and not (fact.is_named_on_purpose and fold(fact.name) == fold(rewrites.name)):
            if Comparison(fact.description, rewrites.summary).cannot_both_hold or fact.name == REPLY_LANGUAGE:
                return f"it seems to contradict {rewrites.name}"
            return f"it is much like {rewrites.name}, and may be meant to replace it"
        if (fact.when and not repeats) or (rewrites and rewrites.guard):
            return fact.doubt or "it would be given at tool calls"
        if self._auto_save == "none":
            return "auto_save is none"
        if self._record.session.host == SPECSTORY:
            return "a SpecStory history does not prove who said it"
        if found.event.scripted:
            return "the prompt may have come from a script"
        if found.event.role != "human" and (old or self._auto_save == "human"):
            return f"only the {found.event.role} said it"
        if self._auto_save == "verified":
            return ""
        if fact.is_verbatim:
            return _not_theirs(fact, found) or ("" if repeats else fact.doubt)
        return fact.doubt or _doubt(fact, found, rewrites) or _not_theirs(fact, found)

    def _operation(self, fact: Fact, evidence: Evidence, old: Memory | None, repeats: bool) -> Save:
        quoted = "\n".join(f"> {line}".rstrip() for line in printable(evidence.citation.quote).splitlines())
        body = fact.body if fact.is_verbatim else f"{fact.body}\n\n{quoted}"
        if old is None:
            words = fact.name, fact.type, fact.description, body
            return Save(self._folder(fact), *words, (evidence,), limits=Limits(machine=fact.machine), when=fact.when)
        kind = old.type if repeats or old.folder == USER or fact.type == "user" else fact.type
        words, when = (old.name, kind, fact.description, body), None if fact.when == old.when else fact.when
        return Save(old.folder, *words, (evidence,), wording_hash(old), repeats, old.limits, when)

    def _settle(self, operation: Save, reason: str, score: float, found: Found) -> None:
        """Save an operation, or propose it if there is a reason to ask. It merges with a proposal of the same."""
        twin = next(
            (each for each in self._known.proposals_like(operation.description) if _is_twin(each, operation)), None
        )
        citation = operation.evidence[0].citation
        if not reason or (twin and reason == UNSURE and _is_second_mention(twin, citation, found)):
            self._save(operation, twin)
        elif twin is None or twin.fact is None:
            name = digest(citation.message, citation.quote, operation.description)[:10]
            self._propose(Proposal(name, reason, (operation,), now(), score, wants_repeat=reason == UNSURE))
        elif len(twin.citations) < MAX_CITATIONS:
            merged = replace(twin.fact, evidence=(*twin.fact.evidence, *operation.evidence))
            self._propose(replace(twin, operations=(merged,), created_at=now()))

    def _propose(self, proposal: Proposal) -> None:
        self._known.propose(proposal)
        self.report.proposed.append(proposal.id)

    def _save(self, operation: Save, twin: Proposal | None) -> None:
        if twin:
            self._known.close(twin, "saved")
            self.report.proposed[:] = [each for each in self.report.proposed if each != twin.id]
            if twin.fact and twin.wants_repeat:
                operation = replace(operation, evidence=(*twin.fact.evidence, *operation.evidence))
        memory = self._known.save(operation)
        if operation.revises is None:
            self.report.added.append(memory.name)
        else:
            self.report.updated.append(memory.name)

    def _folder(self, fact: Fact) -> str:
        return USER if fact.type == "user" else self._record.project


def _tidied(fact: Fact) -> Fact:
    """Redact a fact, and give it a usable name if it has none."""
    body, description = printable(redact(fact.body)), one_line(redact(fact.description), MAX_DESCRIPTION)
    fact = replace(fact, body=body, description=description)
    try:
        return replace(fact, name=check_name(redact(fact.name)))
    except BadInput:
        return replace(fact, name=name_for(description), doubt="the model gave it an unusable name")


def _not_theirs(fact: Fact, found: Found) -> str:
    """Say why the quote may not be the person's own rule for the agent, or return an empty text."""
    message = found.event.text
    if may_be_pasted(message, found.span):
        return "the quote may be from pasted text"
    sentence = _whole_sentences(message, found.span)
    if is_task_for_another(sentence) or (fact.type == "user" and is_for_another(sentence)):
        return "it may be a task, and not how you want the agent to work"
    return ""


def _whole_sentences(text: str, span: tuple[int, int]) -> str:
    """Widen a span to the sentences that it touches."""
    start, end = span
    touched = [each for each in sentences.spans(text) if sentences.overlap(each, span)]
    return text[touched[0][0] : touched[-1][1]] if touched else text[start:end]


def _doubt(fact: Fact, found: Found, rewrites: Memory | None) -> str:
    """Say why a rewording of what a person said cannot be trusted, or return an empty text if it can."""
    if (voice := voice_of(found.event.text, found.span)) != "statement":
        return _NOT_STATED[voice]
    start, end = found.span
    context = found.event.text[max(0, start - 2000) : end + 2000]
    # A quote with the spelling mended is the person's words too. Any other is in the context, or is half a word.
    if normalise(fact.quote).strip(".") not in normalise(context):
        context += f"\n{fact.quote}"
    # The whole clause and the whole last word, or "use npm" could be cut out of "never use npm".
    rest = found.event.text[end : end + 200]
    said = found.event.text[_clause_start(found.event.text, start) : end] + re.split(r"(?a)\W", rest)[0]
    sentence = _whole_sentences(found.event.text, found.span)
    if is_foreign(sentence):
        said = sentence  # We do not know where its negation stands, so none of it may be left out.
    if rewrites:
        if relation(fact.description, rewrites.summary) is relation(said, _text(rewrites)) is Relation.UNRELATED:
            return f"it would replace {rewrites.name}, which is on another subject"
        context += f"\n{_text(rewrites)}"
    for claim in (fact.description, fact.body):
        if problem := agreement.disagreement(claim, said, context):
            return problem
    wording = f"{fact.description}\n{fact.body}"
    if agreement.leaves_out(wording, sentence, rest):
        return "it leaves out words that limit or deny the quote"
    if rewrites and fact.action in ("add", "update") and _drops(wording, rewrites):
        return f"it would drop what {rewrites.name} says"
    if fact.type == "user" and has_project_details(f"{wording}\n{said}"):
        return "it is meant for every project but has details of this one"
    return ""


def _language(request: str) -> str:
    """Return the language that a request asks for, by one name whether it was asked in English or Chinese."""
    name = reply_language(request)
    return "chinese" if re.search("中|汉|漢|mandarin", name) else "english" if "英" in name else name


def _says_again(fact: Fact, memory: Memory) -> bool:
    """Tell whether a fact repeats a memory, or is the very words of which a model made that memory."""
    comparison = Comparison(fact.body, memory.statement)
    if comparison.is_same or not fact.is_verbatim:
        return comparison.is_same
    # The memory may have been edited since, or its quote may be only the "use npm" of "never use npm".
    may_differ = memory.hand_edited or comparison.is_opposed or comparison.is_reversed or comparison.added_numbers
    return not may_differ and any(Comparison(fact.body, quote).is_same for quote in quotes_of(memory))


def _drops(wording: str, old: Memory) -> bool:
    """Tell whether a wording neither keeps what a memory says nor gives it another value."""
    comparison = Comparison(wording, old.summary)
    is_kept = 2 * len(comparison.shared) > len(comparison.old.subject)
    return not (is_kept or comparison.is_opposed or comparison.relation in _RIVALS)


def _clause_start(text: str, position: int) -> int:
    """Return where the clause around a position starts, looking back at most 200 characters."""
    floor = max(0, position - 200)
    starts = [start for start, _ in sentences.clauses(text[floor : position + 1])]
    return min(position, floor + max(starts, default=0))


def _is_second_mention(twin: Proposal, citation: Citation, found: Found) -> bool:
    """Tell whether a proposal that waits to be said again was made in another session than this citation."""
    # A long prompt that was sent again word for word is a retry, not a second mention.
    is_aside = 2 * len(found.quote) < len(found.event.text)
    others = [each for each in twin.citations if not (is_aside and each.hash == citation.hash)]
    return twin.wants_repeat and any(each.session_id != citation.session_id for each in others)


def _is_twin(proposal: Proposal, operation: Save) -> bool:
    waiting = proposal.fact
    if waiting is None or (waiting.folder, waiting.revises) != (operation.folder, operation.revises):
        return False
    if (waiting.limits, waiting.when) != (operation.limits, operation.when):
        return False
    is_cut = operation.description.endswith("…")
    texts = (operation.body, waiting.body) if is_cut else (operation.description, waiting.description)
    return relation(*texts) is Relation.SAME


def _text(memory: Memory) -> str:
    return f"{memory.summary}\n{memory.statement}"
