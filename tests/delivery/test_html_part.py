import pytest
from bs4 import BeautifulSoup

from mail.html_part import as_html


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Track it at https://t.example/a?b=1&copy=2.", ["https://t.example/a?b=1&copy=2"]),
        ("(see https://shop.example/help)", ["https://shop.example/help"]),
        (
            "请打开https://t.example/SF1查看，或写信给help@example.com。",
            ["https://t.example/SF1", "mailto:help@example.com"],
        ),
        ('<b>Hi</b> &amp; <a href="javascript:x()">invoice.zip</a> javascript:x() //a.com', []),
        ('https://a.example/x" onclick="y', ["https://a.example/x"]),
    ],
)
def test_the_html_says_what_the_text_says_and_links_only_addresses(text, links):
    page = BeautifulSoup(as_html(f"{text}\n\nBye"), "html.parser")
    assert page.div.text == f"{text}\n\nBye"
    assert [each.attrs for each in page.select("a")] == [{"href": each} for each in links]
    assert {each.name for each in page.div.find_all()} <= {"a", "br"}
