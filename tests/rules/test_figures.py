import pytest

from checks.figures import unsupported_figures


def flagged(draft, source="", customer=""):
    findings = unsupported_figures(draft, trusted=[source], customer=[customer])
    assert all(draft[finding.start : finding.end] == finding.text for finding in findings)
    return [finding.text for finding in findings]


@pytest.mark.parametrize(
    ("draft", "source"),
    [
        ("You have seven days.", "Return within 7 days."),
        ("请在七天内退货。", "Return within 7 days."),
        ("請於７日內申請。", "签收后七天内可退"),
        ("Our 30-day guarantee applies.", "thirty (30) calendar days"),
        ("within a week", "7 days"),
        ("two weeks", "14天"),
        ("48 hours", "2 days"),
        ("保修一年", "a 12-month warranty"),
        ("一年半", "18 months"),
        ("半个小时", "30 minutes"),
        ("3–5 business days", "three to five working days"),
        ("3到5个工作日", "between 3 and 5 business days"),
        ("up to 5 business days", "3-5个工作天"),
        ("twenty-one days", "二十一天"),
        ("one hundred and twenty days", "120 days"),
        ("$49", "Total: 49.00 USD"),
        ("forty-nine dollars and fifty cents", "$49.50"),
        ("US$1,200.50", "USD 1200.5"),
        ("€1.200,50", "EUR 1,200.50"),
        ("两千五百元", "CN¥2,500.00"),
        ("两千五块", "2500元"),
        ("九块九", "¥9.90"),
        ("1.2万元", "¥12,000"),
        ("NT$300", "新台幣300元"),
        ("Rs. 499", "₹499"),
        ("$12.99", '{"total": "12.99"}'),
        ("$0", "0.00 USD"),
        ("fifteen percent", "a 15% fee"),
        ("百分之十五", "15％"),
        ("八五折", "15% off"),
        ("March 5", "delivered 2027-03-05T10:00:00Z"),
        ("the 5th of March, 2027", "2027年3月5日"),
        ("三月五号", "5 Mar 2027"),
        ("March fifth", "2027-03-05"),
        ("05/03/2027", "2027-03-05"),
        ("in March 2027", "2027-03-05"),
        ("See https://shop.test/returns.", "at shop.test/returns/"),
        ("[Returns](https://www.shop.test/returns)", "https://shop.test/returns"),
        ("请访问shop.test。", "https://shop.test/returns"),
        ("Write to Help@shop.test", "help@shop.test"),
        ("Call +1 (800) 555-0199", "Phone: 800-555-0199"),
        ("请拨打4008201234", "热线 400-820-1234"),
        ("请提前3天告知。", "需提前 3 天联系客服"),
    ],
)
def test_a_figure_passes_in_any_spelling_and_only_with_its_source(draft, source):
    assert flagged(draft, source) == []
    assert flagged(draft, "Nothing to see.") != []


@pytest.mark.parametrize(
    ("draft", "source", "figure"),
    [
        ("You have 14 days.", "Return within 7 days.", "14 days"),
        ("您有十四天时间。", "七天内可退", "十四天"),
        ("7 weeks", "7 days", "7 weeks"),
        ("5 days", "5 business days", "5 days"),
        ("1-5 days", "3-5 days", "1-5 days"),
        ("4 days", "14 days", "4 days"),
        ("We'll pay $7.", "7 days", "$7"),
        ("€49", "$49.00", "€49"),
        ("$49.99", "$49.90", "$49.99"),
        ("$200", "$1,200", "$200"),
        ("赔您五百元", "50元", "五百元"),
        ("20% off", "$20", "20%"),
        ("by March 6", "2027-03-05", "March 6"),
        ("5 March 2028", "2027-03-05", "5 March 2028"),
        ("https://shop.test/pay", "https://shop.test/returns", "https://shop.test/pay"),
        ("shop.test.evil.com", "https://shop.test", "shop.test.evil.com"),
        ("https://shop.test@evil.test", "https://shop.test", "https://shop.test@evil.test"),
        ("https://shоp.test", "https://shop.test", "https://shоp.test"),
        ("go to bit.ly/Abc", "bit.ly/abc", "bit.ly/Abc"),
        ("Call 800-555-0100", "800-555-0199", "800-555-0100"),
        ("请致电95118", "", "95118"),
        ("1\u200b4 days", "4 days", "1\u200b4 days"),
        ("**14** days", "7 days", "14** days"),
        ("It carries 25 kg.", "The rack carries 20 kg.", "25 kg"),
        ("请提前5天告知。", "需提前 3 天联系客服", "5天"),
    ],
)
def test_a_figure_from_nowhere_is_underlined(draft, source, figure):
    assert flagged(draft, source) == [figure]


@pytest.mark.parametrize(
    "draft",
    [
        "Have a nice day! One moment, please. Give me a minute.",
        "Order SO-10423, item 2, error E-404, model X200, step 3.",
        "You may return it. We may be able to help in a few days.",
        "十分抱歉，我们会第一时间处理，万一有问题请一块儿告诉我们。",
        "祝您有美好的一天！周一至周五都可以，千万别客气。",
        "Thanks.Please restart it, e.g. by unplugging it.",
        "Your order number is 13812345678.",
        "请更换一块电池，过几天再试。",
    ],
)
def test_other_numbers_and_idioms_are_not_figures(draft):
    assert flagged(draft) == []


def test_a_measure_passes_in_another_unit_of_its_source():
    assert flagged("It weighs 1500 g, or 3斤.", "Weight: 1.5 kg") == []
    assert flagged("It is 12 inches long.", "Length: 30 cm") == []


def test_a_figure_that_only_the_customer_gave_is_flagged_without_blocking():
    findings = unsupported_figures(
        "You paid $80 and have 14 days.", trusted=["7 days"], customer=["I paid 80 dollars"]
    )
    assert [(f.code, f.text, f.blocking) for f in findings] == [
        ("CUSTOMER_FIGURE", "$80", False),
        ("UNSUPPORTED_FIGURE", "14 days", True),
    ]


def test_a_range_blocks_when_one_end_comes_from_nowhere():
    [finding] = unsupported_figures("2-9 days", trusted=[], customer=["9 days"])
    assert finding.blocking
