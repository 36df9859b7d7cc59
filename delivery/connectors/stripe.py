"""Refunds through Stripe.

Stripe may forget an idempotency key after a day, so the action's id also goes into the refund's
metadata, and the payment's refunds are listed before every attempt.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

import stripe
from django.conf import settings

from core.money import decimals_of, to_major
from delivery.connectors.result import ActionResult, Outcome
from integrations.http import never_sent
from integrations.problems import Problem, Trouble
from shop.ledger import ListedRefund

METADATA_KEY = "signoff_action"
_DEAD = ("failed", "canceled")
# Stripe's own table of decimals, which differs from ISO 4217 and CLDR for several currencies.
_DECIMALS = {
    **dict.fromkeys(["BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA"], 0),
    **dict.fromkeys(["PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"], 0),
    **dict.fromkeys(["BHD", "JOD", "KWD", "OMR", "TND"], 3),
}

stripe.enable_telemetry = False


class Stripe:
    def __init__(self, url: str, api_key: str) -> None:
        self.api = stripe.StripeClient(
            api_key,
            base_addresses={"api": url.rstrip("/")},
            max_network_retries=0,
            http_client=stripe.RequestsClient(timeout=settings.CONNECTOR_TIMEOUT_SECONDS),
        ).v1

    def refund(
        self,
        action_id: str,
        *,
        idempotency_key: str,
        payment: str,
        amount: int,
        currency: str,
        news_in: Callable[[list[ListedRefund]], bool],
    ) -> ActionResult:
        """`news_in` is shown the payment's other refunds, and stops this one by returning True."""
        in_stripe_units = to_major(amount, currency).scaleb(_DECIMALS.get(currency, 2))
        if in_stripe_units != int(in_stripe_units):
            return ActionResult(Outcome.REFUSED, Problem.REFUSED, provider_code="invalid_amount")
        try:
            refunds = self._refunds(payment)
            earlier = _find(action_id, refunds)
            if earlier.outcome != Outcome.ABSENT:
                return earlier
            payments = self.api.payment_intents if payment.startswith("pi_") else self.api.charges
            if payments.retrieve(payment).currency.upper() != currency:
                return ActionResult(Outcome.REFUSED, Problem.WRONG_PAYMENT)
        except stripe.InvalidRequestError:
            return ActionResult(Outcome.REFUSED, Problem.WRONG_PAYMENT)
        except stripe.StripeError as error:
            raise Trouble(_problem(error)) from None
        if news_in([_listed(each, currency) for each in refunds if each.status not in _DEAD]):
            return ActionResult(Outcome.REFUSED, Problem.UNKNOWN_REFUND)
        request: Any = {
            **_payment(payment),
            "amount": int(in_stripe_units),
            "metadata": {METADATA_KEY: action_id},
        }
        try:
            return _result(self.api.refunds.create(request, {"idempotency_key": idempotency_key}))
        except stripe.StripeError as error:
            if never_sent(error) or error.http_status in (401, 403, 429):
                raise Trouble(_problem(error)) from None
            if isinstance(error, stripe.InvalidRequestError | stripe.CardError):
                return ActionResult(
                    Outcome.REFUSED, Problem.REFUSED, provider_code=_code(error.code)
                )
            return ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)

    def look_up(self, action_id: str, *, payment: str) -> ActionResult:
        try:
            return _find(action_id, self._refunds(payment))
        except stripe.StripeError as error:
            raise Trouble(_problem(error)) from None

    def try_key(self) -> None:
        """Read one of each thing that a refund needs. Raises `Trouble` if the key may not."""
        api: Any = self.api
        try:
            for things in (api.refunds, api.payment_intents, api.charges, api.events):
                things.list({"limit": 1})
        except stripe.StripeError as error:
            raise Trouble(_problem(error)) from None

    def failed_refunds(self, since: datetime) -> Iterator[tuple[str, str, str]]:
        """The action id, refund id and reason of each of our refunds that has failed since then."""
        query: Any = {
            "types": ["refund.failed", "refund.updated"],
            "created": {"gte": int(since.timestamp())},
            "limit": 100,
        }
        try:
            for event in self.api.events.list(query).auto_paging_iter():
                refund: Any = event.data.object
                if refund.status in _DEAD and (action_id := _action_of(refund)):
                    yield action_id, refund.id, _reason(refund)
        except stripe.StripeError as error:
            raise Trouble(_problem(error)) from None

    def _refunds(self, payment: str) -> list[stripe.Refund]:
        query: Any = {**_payment(payment), "limit": 100}
        return list(self.api.refunds.list(query).auto_paging_iter())


def _find(action_id: str, refunds: list[stripe.Refund]) -> ActionResult:
    ours = [refund for refund in refunds if _action_of(refund) == action_id]
    if alive := [refund for refund in ours if refund.status not in _DEAD]:
        return _result(alive[0])
    # A dead refund may be an earlier attempt's, while the latest is still on its way.
    if ours:
        return ActionResult(Outcome.ABSENT, Problem.REFUND_FAILED, provider_code=_reason(ours[0]))
    return ActionResult(Outcome.ABSENT)


def _listed(refund: stripe.Refund, currency: str) -> ListedRefund:
    amount = Decimal(refund.amount).scaleb(decimals_of(currency) - _DECIMALS.get(currency, 2))
    try:
        action_id = UUID(_action_of(refund))
    except ValueError:
        action_id = None
    return ListedRefund(refund.id, int(amount), refund.status == "succeeded", action_id)


def _reason(refund: stripe.Refund) -> str:
    given = getattr(refund, "failure_reason", None) or getattr(refund, "pending_reason", None)
    return _code(given or refund.status)


def _code(text: str | None) -> str:
    """Stripe's codes are kept, and never its sentences, which may quote the customer."""
    return text if text and re.fullmatch(r"[a-z_]{1,60}", text) else ""


def _payment(reference: str) -> dict[str, str]:
    return {"payment_intent" if reference.startswith("pi_") else "charge": reference}


def _action_of(refund: stripe.Refund) -> str:
    return str(getattr(refund.metadata, METADATA_KEY, ""))


def _result(refund: stripe.Refund) -> ActionResult:
    if refund.status == "succeeded":
        return ActionResult(Outcome.DONE, reference=refund.id)
    if refund.status in _DEAD:
        return ActionResult(
            Outcome.REFUSED, Problem.REFUND_FAILED, refund.id, provider_code=_reason(refund)
        )
    return ActionResult(Outcome.WAITING, reference=refund.id, provider_code=_reason(refund))


def _problem(error: stripe.StripeError) -> Problem:
    if error.http_status in (401, 403):
        return Problem.LOGIN_REFUSED
    return never_sent(error) or Problem.SERVER_BUSY
