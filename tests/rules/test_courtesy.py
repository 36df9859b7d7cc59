import pytest

from checks.courtesy import Courtesy, courtesy_in

NAMES = ["Pat O'Lee", "王小明"]
BARE = [
    *("Thanks!", "thank you so much :)", "Many thanks for your quick reply.\n\nBest,\nPat O’Lee"),
    *("That worked, cheers", "🙏🏽", "Thx\n\nSent from my iPhone", "谢谢！", "非常感謝您的幫助"),
    "多谢，辛苦了\n王小明",
]
ASSENTS = ["OK", "ok thanks", "Perfect, thank you.", "👍", "好的，谢谢", "收到"]
REAL = [
    *("", "Pat", "Hello", "Thanks?", "thanks...", "No thanks", "Thanks for nothing", "Thanks :("),
    *("Thanks, but it broke", "Yes please, thanks", "Thanks. A1023", "Thanks 👎", "Thanks anyway"),
    *("tax", "Thanks, Sam will call", "不用了，谢谢", "谢谢，还没收到", "收到了吗", "好的，退款吧"),
    *("不好", "谢谢。。。", "thanks " * 60),
]


@pytest.mark.parametrize(
    ("texts", "kind"), [(BARE, Courtesy.THANKS), (ASSENTS, Courtesy.ASSENT), (REAL, None)]
)
def test_every_word_must_be_a_courtesy(texts, kind):
    assert [text for text in texts if courtesy_in(text, NAMES) != kind] == []
