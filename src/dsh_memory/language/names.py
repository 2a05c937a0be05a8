"""A name for a memory, which says what it is about. The words and patterns are in lexicon/names.toml."""

from .fillers import IN_A_NAME
from .lexicon import Lexicon
from .terms import normalise, words

LEXICON = Lexicon("names.toml")

_MAX_TEXT = 400
_MAX_WORDS = 5
_ENOUGH_BYTES = 30


def name_for(text: str) -> str:
    """Name a short, plain statement by all its words, and any other by the chief words of its main clause."""
    plain = _plain(text)
    found = _words_of(plain)
    # "No" is a filler where it only answers, but "no emoji" must not be named "emoji".
    loses_denial = "no" in LEXICON["denial"].findall(plain)
    if _fits(found) and not loses_denial and not any(word in LEXICON.words["talk"] for word in found):
        return "-".join(found) or "memory"
    return "-".join(_fitting(_subject_of(plain) or found))


def first_words(text: str) -> str:
    """Join the first few words that are no fillers. This suits a command, whose start says the most."""
    return "-".join(_fitting(_words_of(_plain(text)))) or "memory"


def _plain(text: str) -> str:
    return normalise(text[:_MAX_TEXT]).replace("n't", "nt").replace("c++", "cpp ").replace("c#", "csharp ")


def _words_of(plain: str) -> list[str]:
    found = (word.partition("'")[0].rstrip("+#") for word in words(IN_A_NAME.cut_chinese(plain).replace(".", " ")))
    return [word for word in found if word not in IN_A_NAME.words]


def _fitting(found: list[str]) -> list[str]:
    """Return as many of the first words as a name has room for."""
    kept: list[str] = []
    for word in found:
        kept.append(word[: 24 if word.isascii() else 12])
        if len(kept) == _MAX_WORDS or len("-".join(kept).encode()) > _ENOUGH_BYTES:
            break
    return kept


def _fits(found: list[str]) -> bool:
    return len(_fitting(found)) == len(found)


def _subject_of(plain: str) -> list[str]:
    """Return the chief words of the clause that bans or demands something, or else of the first main clause."""
    clauses = LEXICON["between clauses"].split(LEXICON["no subject"].sub(" ", plain))
    telling = [clause for clause in clauses if _chief_words(clause, _MAX_WORDS)]
    if not telling:
        return []
    main = min(telling, key=_rank)
    if ban := LEXICON["not allowed"].search(main):
        return ["no", *_chief_words(f"{main[: ban.start()]} {main[ban.end() :]}", _MAX_WORDS - 1)]
    denial = LEXICON["denial"].search(main)
    if denial:
        # The name must not say the opposite, so the denial stays, and stays before what it denies.
        found = [denial[0], *_chief_words(main[denial.end() :], _MAX_WORDS - 1)]
        found = _led_by(main[: denial.start()], found)
    else:
        found = _chief_words(main, _MAX_WORDS)
    # "In the tests, no mocks" is about the tests too.
    place = telling.index(main)
    earlier = telling[place - 1] if place else ""
    is_topic = len(_chief_words(earlier, _MAX_WORDS)) <= 2 and not LEXICON["denial"].search(earlier)
    # "So stop starting it" says of what only in the clause before.
    if earlier and len(found) <= 2 and denial and main.rstrip().endswith((" it", " them")):
        return [*found, *_chief_words(earlier, 2)]
    return _led_by(earlier, found) if is_topic else found


def _led_by(earlier: str, found: list[str]) -> list[str]:
    """Put up to two chief words of an earlier text first, if they push none of the others out."""
    longer = ([*_chief_words(earlier, count), *found] for count in (2, 1))
    return next(filter(_fits, longer), found)


def _rank(clause: str) -> tuple[bool, bool]:
    is_rule = LEXICON["denial"].search(clause) or LEXICON["demand"].search(clause)
    return bool(LEXICON["side clause"].search(clause)), not is_rule


def _chief_words(clause: str, room: int) -> list[str]:
    """Return the words that say the most, in their order. A denial is not among them."""
    bare = LEXICON["Chinese talk"].sub(" ", LEXICON["denial"].sub(" ", clause))
    idle = {*LEXICON.words["talk"], *LEXICON.words["padding"]}
    found = [*dict.fromkeys(word for word in _words_of(bare) if word not in idle)]
    found = [word for word in found if word.isascii() or len(word) > 1]
    chosen = sorted(found, key=lambda word: word in LEXICON.words["general"])[:room]
    return [word for word in found if word in chosen]
