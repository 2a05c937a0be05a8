"""The glossary of English and Chinese."""

from collections import Counter
from pathlib import Path

from dsh_memory.language import glossary
from dsh_memory.language.lexicon import FOLDER
from dsh_memory.language.terms import terms


def test_a_run_is_cut_into_its_longest_words():
    assert [*glossary.cut("猫的配置文件")] == [
        ("猫", None),
        ("的", []),
        ("配置文件", ["config", "configuration", "setting"]),
    ]


def test_each_word_is_listed_once_and_can_be_found():
    lines = Path(FOLDER, "glossary.txt").read_text("utf-8").splitlines()
    entries = [[part.split() for part in line.split(":")] for line in lines if not line.startswith("#")]
    listed = Counter(word for english, chinese in entries for word in english + chinese)
    assert [word for word, times in listed.items() if times > 1] == []
    assert [word for english, _ in entries for word in english if not terms(word, for_search=True)] == []
    assert [word for _, chinese in entries for word in chinese if len([*glossary.cut(word)]) > 1] == []
