import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text.terms import search_terms
from knowledge.chunking import PASSAGE_BYTES, split_passages
from knowledge.questions import MAX_QUESTION_BYTES, essence


def test_terms_are_stems_pairs_and_codes():
    assert search_terms("Customer’s RETURNS 退貨政策") == [
        "custom",
        "return",
        "退货",
        "货政",
        "政策",
    ]
    assert search_terms("SO-1001") == search_terms("ｓｏ1001") == ["so", "1001", "so1001"]


def test_passages_keep_their_section_and_page():
    text = "# Returns\nIntro\n## Window\nOne\fTwo\n```\n# code\n```\n\nFees\n----\n### EU\nThree"
    pieces = split_passages(text, title="Returns")
    assert [(each.section, each.page, each.text) for each in pieces] == [
        ("", 1, "Intro"),
        ("Window", 1, "One"),
        ("Window", 2, "Two\n```\n# code\n```"),
        ("Fees › EU", 2, "Three"),
    ]


@pytest.mark.parametrize(
    "sentence",
    ["Items may be returned\nwithin thirty days. ", "商品签收后七天内\n可以无理由退货。"],
)
def test_long_text_is_cut_between_sentences_and_not_where_lines_wrap(sentence):
    pieces = split_passages(sentence * 60)
    assert len(pieces) > 1
    assert all(each.text.endswith((".", "。")) for each in pieces)


def test_a_bold_question_is_a_heading():
    text = "**Do you ship abroad?**\nYes.\n\n**Can I pay later?**\n\nNo.\n**Really?**"
    assert [(each.section, each.text) for each in split_passages(text)] == [
        ("Do you ship abroad?", "Yes."),
        ("Can I pay later?", "No.\n**Really?**"),
    ]


def test_every_part_of_a_long_table_has_the_header():
    header = "| Country | Days |\n|---|---|\n"
    rows = [f"| Country {number} | {number} |" for number in range(100)]
    parts = [each.text for each in split_passages(header + "\n".join(rows))]
    assert len(parts) > 1
    assert all(part.startswith(header) for part in parts)
    assert [row for part in parts for row in part.splitlines()[2:]] == rows


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["a" * 400, "退" * 300, "b. ", "\n", "\f", "| c ", " ", "。"])))
def test_no_word_is_lost_and_no_passage_is_huge(parts):
    text = "".join(parts)
    passages = [each.text for each in split_passages(text)]
    assert [c for c in "".join(passages) if c.isalnum()] == [c for c in text if c.isalnum()]
    assert all(len(each.encode()) <= 3 * PASSAGE_BYTES for each in passages)


@pytest.mark.parametrize(
    ("message", "question"),
    [
        ("Dear Sir or Madam,\nIs it late?\nKind regards,\nTom Lee\nCEO, Ship Ltd", "Is it late?"),
        ("Hi can I return this? Thanks, Jo", "can I return this?"),
        ("Hi my kettle broke", "my kettle broke"),
        ("Hello kettle broke again.", "kettle broke again."),
        ("It broke. Thanks. Can you fix it?", "It broke. Can you fix it?"),
        (
            "It broke.\nThanks\nAlso I need an invoice for it",
            "It broke. Also I need an invoice for it",
        ),
        ("Thanks for the refund, but it is short.", "Thanks for the refund, but it is short."),
        ("Thanks, wrong size", "Thanks, wrong size"),
        ("您好，发票怎么开？谢谢！\n王芳\n财务部", "发票怎么开？"),
        ("Re: Fwd: See https://shop.test/a?b now", "See now"),
    ],
)
def test_the_essence_drops_only_what_asks_nothing(message, question):
    assert essence(message) == question


def test_the_question_at_the_end_of_a_long_story_survives():
    text = essence("We had a lovely holiday. " * 1000 + "Can I return it?")
    assert text.endswith("Can I return it?")
    assert len(text) < 1.1 * MAX_QUESTION_BYTES


def test_a_heading_with_nothing_under_it_is_not_lost():
    pieces = split_passages("# Terms\n## No refunds on sale items\n\n## Fees\fNone.\n## Ask us")
    assert [each.text for each in pieces] == ["No refunds on sale items", "None.", "Ask us"]
