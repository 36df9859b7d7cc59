import pytest

from checks.quotes import locate_quote
from core.text.folding import fold
from core.text.language import is_written_in, language_of


def test_folding_gives_one_spelling():
    assert fold("ＲＥＦＵＮＤ “已經退貨”，It’s １４") == 'refund "已经退货",it\'s 14'


def test_folding_keeps_the_length_of_every_character():
    everything = "".join(map(chr, range(0x30000)))
    assert len(fold(everything)) == len(everything)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Where is my order?", "en"),
        ("Charger broken", "en"),
        ("My name is 王伟 and my order is late.", "en"),
        ("我的订单还没到", "zh-hans"),
        ("我的訂單還沒到", "zh-hant"),
        ("iPhone 15 Pro Max 充不了电 https://shop.test/a/b/c", "zh-hans"),
        ("订单SO-1001还没到", "zh-hans"),
        ("注文がまだ届きません", "ja"),
        ("주문이 아직 안 왔어요", "ko"),
        ("Где мой заказ?", "ru"),
        ("Hola, ¿dónde está mi pedido?", "es"),
        ("Bonjour, je n'ai pas reçu ma commande.", "fr"),
        ("Wo ist meine Bestellung?", "de"),
        ("SO-1001", ""),
        ("👍", ""),
        ("", ""),
    ],
)
def test_language(text, language):
    assert language_of(text) == language


def test_a_reply_is_in_the_wrong_language_only_when_that_is_clear():
    assert not is_written_in("Thank you for your order.", "zh-hans")
    assert not is_written_in("您的订单已发货。", "zh-hant")
    assert is_written_in("您好，收到。", "zh-hant")
    assert is_written_in("SO-1001", "zh-hans")
    assert is_written_in("Thank you.", "")


PASSAGE = (
    "Items marked “final sale” can’t be returned.\n"
    "Others:  within 14\ndays. 运费（１２元）由我们承担。"
)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ('items marked "final sale" can\'t be returned.', PASSAGE.split("\n")[0]),
        ("“within 14 days”", "within 14\ndays"),
        ("运费(12 元)由我们承担", "运费（１２元）由我们承担"),
        ("within 30 days", None),
        ("4 days", None),
        ("within 1", None),
        ("within 1 4 days", None),
        ('"final sale" can', None),
        ("Items … be returned", None),
        (" . ", None),
        ("", None),
    ],
)
def test_a_quote_is_found_only_where_it_stands(quote, found):
    span = locate_quote(quote, PASSAGE)
    assert (span and PASSAGE[slice(*span)]) == found
