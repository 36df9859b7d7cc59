"""A row of `check_texts` that comes with its evidence, checked as a draft would be."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from ai_runs.drafting.briefing import names_order, record_texts
from checks.evidence import Evidence
from checks.facts import Deed, Facts
from checks.findings import Finding
from checks.reading import Reading
from checks.record import sums_paid, unsupported_claims
from checks.reply import check_figures, check_meaning, unfilled_placeholders
from checks.secrets import find_secret_requests
from core.money import format_money, to_minor
from shop.facts import MAX_ORDERS, facts_in
from shop.serializers import OrderSerializer
from tickets.choices import DEED_KINDS, ActionKind

MAX_PASSAGES = 50
MAX_EVIDENCE_CHARS = 20_000
_EVIDENCE = ("question", "passages", "orders", "today")


class _Order(OrderSerializer):
    customer_email = serializers.EmailField(default="nobody@signoff.invalid")


class _Text(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_blank=True, max_length=MAX_EVIDENCE_CHARS, **options)


class EvidenceSerializer(serializers.Serializer[Any]):
    text = _Text(trim_whitespace=False)
    question = _Text(default="")
    passages = serializers.ListField(child=_Text(), max_length=MAX_PASSAGES, default=list)
    orders = _Order(many=True, max_length=MAX_ORDERS, default=list)  # type: ignore[call-arg]
    action = serializers.ListField(
        child=serializers.ChoiceField(["reply", *DEED_KINDS, "escalate"]), default=list
    )
    today = serializers.DateField(default=timezone.localdate)


def has_evidence(row: Mapping[str, Any]) -> bool:
    return any(name in row for name in _EVIDENCE) or (row.get("action") in ("reply", *DEED_KINDS))


def evidence_in(row: Mapping[str, Any]) -> Evidence:
    """Raises ValidationError or Invalid. `action` is one kind, or a list of them."""
    given = {name: row.get(name) for name in ("text", "action", *_EVIDENCE)}
    given["action"] = [row["action"]] if isinstance(given["action"], str) else given["action"]
    serializer = EvidenceSerializer(data={k: v for k, v in given.items() if v is not None})
    serializer.is_valid(raise_exception=True)
    values = serializer.validated_data
    described = [facts_in(order) for order in values["orders"]]
    facts = Facts(
        orders=tuple(order for order, _ in described),
        deeds=tuple(deed for _, deeds in described for deed in deeds),
        ticket_order=described[0][0].number if len(described) == 1 else "",
    )
    return Evidence(
        today=values["today"],
        facts=facts,
        passages=values["passages"],
        customer=[values["question"]],
        actions=[
            deed
            for kind in values["action"]
            if kind not in (ActionKind.REPLY, "escalate")
            for deed in _deeds(kind, values["text"], facts)
        ],
    )


def findings_on(text: str, evidence: Evidence) -> list[Finding]:
    facts = evidence.facts
    paid = [format_money(each.amount, each.currency) for each in evidence.actions if each.amount]
    return [
        *unsupported_claims(
            text,
            deeds=[*facts.deeds, *evidence.actions],
            order_numbers=facts.order_numbers,
            ticket_order=facts.ticket_order,
            totals={order.number: order.total for order in facts.orders},
        ),
        *find_secret_requests(text),
        *unfilled_placeholders(text),
        *check_figures(text, evidence, [*record_texts(facts), *paid]),
        *check_meaning(text, evidence),
    ]


def _deeds(kind: str, text: str, facts: Facts) -> list[Deed]:
    """A row gives only the kind, so a payment is for the first sum that an order could pay."""
    sums = sums_paid(Reading(text).text) if kind in ("refund", "compensate") else []
    for amount in sums:
        for order in sorted(facts.orders, key=lambda each: not names_order(text, each.number)):
            minor = int(amount.value * to_minor(Decimal(1), order.currency))
            if order.currency in amount.currencies and 0 < minor <= order.refundable:
                return [Deed(kind, order.number, minor, order.currency)]
    return [Deed(kind, number) for number in facts.order_numbers or [""]]
