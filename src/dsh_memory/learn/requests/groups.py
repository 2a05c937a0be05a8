"""Find the requests that ask for one thing, and choose the one whose words say it best."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

from ...language.requests import (
    Claims,
    Request,
    is_routine,
    is_same_request,
    names_a_practice,
    refines_a_routine,
    weight,
)
from ...language.sentences import overlap

REPEATS = 3  # Sessions. Three requests in one are a single struggle.

_LATEST = 100  # Of the wordings that share a term with a request, so many are compared with it.
_FORMS = ("rule", "order", "complaint")  # From the best to the worst wording for a memory.


class Mention(NamedTuple):
    """A request, with where it was made."""

    session: str  # Its key.
    project: str
    message: str  # The key by which decisions know the message.
    prompt: str  # The same, except that a long prompt has one key however often it is sent.
    at: int
    offset: int  # What to add to its span in the archived text to get its place in the whole message.
    request: Request

    def overlaps(self, span: tuple[int, int]) -> bool:
        """Tell whether it shares any words with a span of its whole message."""
        start, end = self.request.span
        return overlap((self.offset + start, self.offset + end), span)


class Group:
    """The requests for one thing, the oldest first, with the one that says it best."""

    def __init__(self, best: Mention, mentions: list[Mention]) -> None:
        self.best, self.mentions = best, mentions
        self.by_message: dict[str, list[Mention]] = {}
        for mention in mentions:
            self.by_message.setdefault(mention.message, []).append(mention)


def sessions(mentions: Iterable[Mention]) -> int:
    """Count the sessions in which something was asked. A long prompt that was sent again counts once."""
    return len({*{each.prompt: each.session for each in mentions}.values()})


class Mentions:
    """All requests, by their terms."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self._by_claims: dict[Claims, list[Mention]] = defaultdict(list)
        for mention in sorted(mentions, key=lambda each: (each.at, each.message, each.request.span)):
            self._by_claims[mention.request.claims].append(mention)
        self._uses: Counter[str] = Counter()
        self._holding: dict[str, list[Claims]] = defaultdict(list)
        for claims in self._by_claims:
            for claim in claims:
                self._holding[claim].append(claims)
                self._uses[claim.lstrip("!")] += len(self._by_claims[claims])
        self._alike: dict[Claims, list[Claims]] = {}

    def groups(self, new: Iterable[Mention]) -> Iterator[Group]:
        """Give the groups that new requests belong to, the largest first. No request is in two of them."""
        asked = {each.request.claims for each in new}
        centres = {claims for each in asked for claims in self._like(each)}
        sizes = {claims: sum(len(self._by_claims[each]) for each in self._like(claims)) for claims in centres}
        taken: set[Claims] = set()
        for centre in sorted(centres, key=lambda claims: (-sizes[claims], sorted(claims))):
            if sizes[centre] >= REPEATS and taken.isdisjoint(self._like(centre)) and (group := self._group(centre)):
                wordings = {each.request.claims for each in group.mentions}
                if taken.isdisjoint(wordings) and not asked.isdisjoint(wordings):
                    yield group
                taken |= wordings

    def _group(self, centre: Claims) -> Group | None:
        """Return the group around some claims, if enough sessions asked and one request can speak for the rest."""
        for best in best_first(self._asking(centre))[:REPEATS]:
            claims = best.request.claims
            alike = self._asking(claims)
            asking = [each for each in alike if each.request.form != "remark"]
            # A mere remark counts only as the third, after two plain requests.
            same = alike if sessions(asking) == REPEATS - 1 else asking
            same = _typical(claims, same)
            core = frozenset(claim for claim in claims if sessions(_making({claim}, same)) >= REPEATS)
            # Three requests that are each like the next need not have anything in common.
            holds_together = len(claims) <= 2 or weight(core) >= 0.5 * weight(claims)
            if sessions(same) >= REPEATS and holds_together and self._is_a_way_of_working(core or claims, same, alike):
                return Group(best, same)
        return None

    def _is_a_way_of_working(self, core: Claims, mentions: list[Mention], alike: list[Mention]) -> bool:
        """Tell a preference from tasks that share some words, by the claims that its requests have in common."""
        insisting = [each for each in mentions if each.request.form in ("rule", "complaint")]
        if names_a_practice(core) or sessions(_making(core, insisting)) >= REPEATS:
            return True
        # The names of a project's own parts turn up in all sorts of tasks. A preference has a word of its own.
        if not any(2 * len([*_making({claim}, alike)]) >= self._uses[claim.lstrip("!")] for claim in core):
            return False
        # The fewer words of their own they have in common, the more it takes.
        own = frozenset(claim for claim in core if not is_routine(frozenset({claim})))
        enough = max(1 if weight(own) >= 2 else 2, sessions(mentions) / 3)
        # An order with further words, such as "sign the commits of the bot", is about the work at hand.
        plain = (each for each in mentions if each.request.form != "remark" and is_routine(each.request.claims - core))
        return sessions(insisting) >= enough or (refines_a_routine(core) and sessions(plain) >= REPEATS)

    def _asking(self, claims: Claims) -> list[Mention]:
        mentions = (mention for each in self._like(claims) for mention in self._by_claims[each])
        return sorted(mentions, key=lambda each: each.at)

    def _like(self, claims: Claims) -> list[Claims]:
        if claims not in self._alike:
            near = {claims, *(each for claim in claims for each in self._holding[claim][-_LATEST:])}
            self._alike[claims] = sorted((each for each in near if is_same_request(claims, each)), key=sorted)
        return self._alike[claims]


def best_first(mentions: list[Mention]) -> list[Mention]:
    """Order the requests by how well each says what they share. Those with too much else in them are left out."""
    heard = {(claim, each.session) for each in mentions for claim in each.request.claims}
    heard_in = Counter(claim for claim, _ in heard)
    common = max(REPEATS, sessions(mentions) / 3)

    def own(mention: Mention) -> float:
        """Weigh the words that were said in no other session, and so belong to that day's task."""
        return weight(frozenset(claim for claim in mention.request.claims if heard_in[claim] == 1))

    def rank(mention: Mention) -> tuple[int, int, int, int]:
        request = mention.request
        shared = sum(heard_in[claim] >= common for claim in request.claims)
        is_wordy = weight(request.claims) - shared >= 2
        return is_wordy, -shared, _FORMS.index(request.form), request.span[1] - request.span[0]

    def is_general(mention: Mention) -> bool:
        claims = mention.request.claims
        return own(mention) <= weight(claims) / (2 if names_a_practice(claims) else 3)

    return sorted((each for each in mentions if each.request.form in _FORMS and is_general(each)), key=rank)


def _typical(claims: Claims, mentions: list[Mention]) -> list[Mention]:
    """Leave out the requests that lack what most of them ask for, if enough remain."""
    usual = {claim for claim in claims if 2 * sessions(_making({claim}, mentions)) > sessions(mentions)}
    typical = [*_making(usual, mentions)]
    return typical if sessions(typical) >= REPEATS else mentions


def _making(claims: Set[str], mentions: list[Mention]) -> Iterator[Mention]:
    return (each for each in mentions if claims <= each.request.claims)
