import pytest
from django.utils import translation

from checks.facts import Deed
from checks.findings import Finding
from checks.record import unsupported_claims

REFUND = Deed("refund", "SO-1001", 2000, "USD")
YUAN = Deed("refund", "SO-1001", 26800, "CNY")
CANCEL = Deed("cancel", "SO-1002")


def mismatches(text, *deeds, **options):
    options = {"order_numbers": ["SO-1001", "SO-1002"], "ticket_order": "SO-1001"} | options
    findings = unsupported_claims(text, deeds=deeds, **options)
    assert all(f.code == "FALSE_COMPLETION" and f.blocking for f in findings)
    return [finding.params["mismatch"] for finding in findings]


@pytest.mark.parametrize(
    ("text", "deeds"),
    [
        ("Your refund has been issued.", [REFUND]),
        ("I've refunded $20.00 for order SO-1001.", [REFUND]),
        ("I've refunded twenty dollars on order 1001.", [REFUND]),
        ("I've refunded $20 of the $50 you paid.", [REFUND]),
        ("I've refunded $15 for the lamp and $5 for shipping.", [REFUND]),
        ("We have refunded $40 in total.", [REFUND, REFUND]),
        ("I've refunded SO-1001 and cancelled SO-1002.", [REFUND, CANCEL]),
        ("About SO-1002: sorry for the wait. It has been cancelled.", [CANCEL]),
        ("$20 has been credited to your card.", [REFUND]),
        ("I've refunded ¥500.", [Deed("refund", "SO-1001", 500, "JPY")]),
        ("I've refunded $0.", [Deed("refund", "SO-1001", 0, "USD")]),
        ("Your refund has been issued.", [Deed("refund")]),
        ("Your password has been reset.", [Deed("change_account")]),
        ("A new one is on its way.", [Deed("reship", "SO-1001")]),
        ("I've added a $5 voucher as an apology.", [Deed("compensate", "SO-1001", 500, "USD")]),
        ("I've updated the delivery address.", [Deed("change_address", "SO-1001")]),
        ("订单SO-1001已退款268元。", [YUAN]),
        ("已為您退款兩百六十八元，訂單 SO-1002 已取消。", [YUAN, CANCEL]),
        ("已为您补发一件新的商品。", [Deed("reship", "SO-1001")]),
        ("收货地址已为您修改。", [Deed("change_address", "SO-1001")]),
    ],
)
def test_a_claim_passes_only_with_its_deed(text, deeds):
    assert mismatches(text, *deeds) == []
    assert set(mismatches(text)) == {"kind"}


@pytest.mark.parametrize(
    ("text", "deed", "mismatch"),
    [
        ("A replacement has been sent.", REFUND, "kind"),
        ("I've issued a refund and a voucher.", REFUND, "kind"),
        ("I've refunded you and cancelled the order.", REFUND, "kind"),
        ("已为您退款并补发。", YUAN, "kind"),
        ("Order SO-1002 has been refunded.", REFUND, "order"),
        ("Order XX-777 has been refunded.", REFUND, "order"),
        ("Order SO-10011 has been refunded.", REFUND, "order"),
        ("SO-1001 and SO-1002 have been refunded.", REFUND, "order"),
        ("Your order has been cancelled.", CANCEL, "order"),
        ("订单SO-1002已退款。", YUAN, "order"),
        ("I've refunded $200.", REFUND, "amount"),
        ("I've refunded €20.", REFUND, "amount"),
        ("I've refunded $20.001.", REFUND, "amount"),
        ("I've refunded $20 and $50.", REFUND, "amount"),
        ("I've refunded you, all $50 of it.", REFUND, "amount"),
        ("I've issued a refund for the $50 order.", REFUND, "amount"),
        ("Your refund has been issued. The $50 should arrive soon.", REFUND, "amount"),
        ("Your $50 refund has been issued.", REFUND, "amount"),
        ("I've refunded $20.", Deed("refund", "SO-1001"), "amount"),
        ("I've refunded $20.", Deed("refund", "SO-1001", 0, "USD"), "amount"),
        ("已为您退款，金额为五百元。", YUAN, "amount"),
        ("500元已退回您的账户。", YUAN, "amount"),
    ],
)
def test_a_claim_fails_on_kind_order_or_amount(text, deed, mismatch):
    assert mismatches(text, deed) == [mismatch]


@pytest.mark.parametrize("text", ["I've refunded you in full.", "已为您全额退款。"])
def test_a_part_refund_is_not_a_full_one(text):
    assert mismatches(text, REFUND, totals={"SO-1001": 5000}) == ["amount"]
    assert mismatches(text, REFUND, totals={"SO-1001": 2000}) == []


def test_a_finding_has_its_span_and_explanation_and_survives_json():
    text = "Hello Ann. Your refund has been issued. Bye."
    [finding] = unsupported_claims(text, deeds=[], order_numbers=[])
    assert text[finding.start : finding.end] == finding.text == "Your refund has been issued"
    assert Finding.from_json(finding.to_json()) == finding
    with translation.override("en"):
        assert finding.detail.startswith("“Your refund has been issued” says that")
        assert Finding("INVALID_PROPOSAL", params={"reason": "100% off."}).detail.endswith("off.")
