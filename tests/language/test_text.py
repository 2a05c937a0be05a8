"""Cutting text into terms and sentences."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_memory.language import dates, sentences, signals
from dsh_memory.language.lexicon import Lexicon
from dsh_memory.language.names import name_for
from dsh_memory.language.statements import subject
from dsh_memory.language.terms import terms


@pytest.mark.parametrize(
    ("text", "compared", "searched"),
    [
        ("The Builds", "build", "build"),
        ("findByEmail", "findbyemail", "findbyemail find email"),
        ("C++ and C# in 3.12", "c++ c# 3.12", "c++ c# 3.12"),
        ("chose café", "chose café", "choos cafe"),
        ("清缓存", "清缓 缓存", "清 缓 存 清缓 缓存"),
    ],
)
def test_a_search_gets_more_terms_than_a_comparison(text, compared, searched):
    assert (terms(text), terms(text, for_search=True)) == (compared.split(), searched.split())


def test_a_filler_inside_a_longer_word_is_kept():
    assert subject("请用缓存") == {"缓存"}
    assert "禁用" in subject("禁用缓存")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("OK, remember: we don't deploy on Fridays.", "dont-deploy-fridays"),
        ("以后日志一律轮转", "日志-轮转"),
        ("OK", "memory"),
        ("Never guess the order id.", "never-guess-order-id"),
    ],
)
def test_a_short_statement_is_named_by_its_words_that_are_no_fillers(text, name):
    assert name_for(text) == name


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Before you start on any of these tickets, always read the migration guide.", "tickets-read-migration-guide"),
        ("I'd rather we simply export rowReader from lib/io/formats/csv. It is less work.", "export-rowreader-csv"),
        ("Honestly I think we should never squash commits, because it hides who did what.", "never-squash-commits"),
        (
            "@docs/style.md you really don't need to write docstrings for private helpers",
            "dont-write-docstrings-private-helpers",
        ),
        ("No emoji.", "no-emoji"),
        ("You must never, under any circumstances, delete the audit tables.", "never-delete-audit-tables"),
        ("Sleeps are not allowed in the browser tests of the checkout page.", "no-sleeps-browser-tests-checkout"),
        ("I launch the emulator myself every single morning, so stop killing it", "stop-killing-launch-emulator"),
        ("Use C# for the launcher.", "use-csharp-launcher"),
        ("No use pnpm.", "use-pnpm"),
        ("因为线上环境经常出问题，所以我希望你以后不要直接修改生产数据库", "不要-修改生产数据库"),
        ("我觉得这样其实挺麻烦的一件事情，提交信息必须使用英文", "提交信息-英文"),
    ],
)
def test_a_long_statement_is_named_by_its_subject_and_keeps_its_denial(text, name):
    assert name_for(text) == name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ask Dr. Lin, e.g. by mail. Then merge!", ["Ask Dr. Lin, e.g. by mail.", "Then merge!"]),
        ('It prints "Done. Bye." at the end.', ['It prints "Done. Bye." at the end.']),
        ("- one\r\n\r\n2. two", ["one", "two"]),
        ("先测试。再发布！", ["先测试。", "再发布！"]),
    ],
)
def test_text_is_cut_into_sentences(text, expected):
    assert sentences.split(text) == expected


@given(st.text(' \n.!?"`。-1aB字'))
def test_sentences_are_in_order_and_lose_no_letter(text):
    edges = [edge for span in sentences.spans(text) for edge in span]
    assert edges == sorted(edges)
    assert [*filter(str.isalpha, "".join(sentences.split(text)))] == [*filter(str.isalpha, text)]


def test_the_first_look_for_a_date_passes_over_no_form_of_one():
    examples = [example for form in Lexicon("dates.toml").tagged("date") for example in form.examples]
    for text in (*examples, "today", "this morning", "on monday", "this weekend", "于2025.3", "本周"):
        assert signals.may_name_day(text), text
        assert dates.named_in(text, date(2026, 3, 18))[0], text
