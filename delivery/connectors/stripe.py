"""Refunds through Stripe.

Stripe may forget an idempotency key after a day, so the action's id also goes into the refund's
metadata, and the payment's refunds are listed before every attempt.
"""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import stripe
from django.conf import settings

from core.money import to_major
from delivery.connectors.result import ActionResult, Outcome
from integrations.http import never_sent
from integrations.problems import Problem, Trouble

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
        self, action_id: str, *, idempotency_key: str, payment: str, amount: int, currency: str
    ) -> ActionResult:
        try:
            earlier = self._find(action_id, payment)
            if earlier.outcome != Outcome.ABSENT:
                return earlier
            payments = self.api.payment_intents if payment.startswith("pi_") else self.api.charges
            if payments.retrieve(payment).currency.upper() != currency:
                return ActionResult(Outcome.REFUSED, Problem.WRONG_PAYMENT)
        except stripe.InvalidRequestError:
            return ActionResult(Outcome.REFUSED, Problem.WRONG_PAYMENT)
        except stripe.StripeError as error:
            raise Trouble(_problem(error)) from None
        request: Any = {
            **_payment(payment),
            "amount": int(to_major(amount, currency).scaleb(_DECIMALS.get(currency, 2))),
            "metadata": {METADATA_KEY: action_id},
        }
        try:
            return _result(self.api.refunds.create(request, {"idempotency_key": idempotency_key}))
        except stripe.StripeError as error:
            if never_sent(error) or error.http_status in (401, 403, 429):
                raise Trouble(_problem(error)) from None
            if isinstance(error, stripe.InvalidRequestError | stripe.CardError):
                return ActionResult(Outcome.REFUSED, Problem.REFUSED)
            return ActionResult(Outcome.UNSURE, Problem.NO_ANSWER)

    def look_up(self, action_id: str, *, payment: str) -> ActionResult:
        try:
            return self._find(action_id, payment)
        except stripe.StripeError as error:
            raise Trouble(_problem(error)) from None

    def failed_refunds(self, since: datetime) -> Iterator[tuple[str, str]]:
        """The action id and refund id of each of our refunds that has failed since then."""
        query: Any = {
            "types": ["refund.failed", "refund.updated"],
            "created": {"gte": int(since.timestamp())},
            "limit": 100,
        }
        try:
            for event in self.api.events.list(query).auto_paging_iter():
                refund: Any = event.data.object
                if refund.status in _DEAD and (action_id := _action_of(refund)):
                    yield action_id, refund.id
        except stripe.StripeError as error:
            raise Trouble(_problem(error)) from None

    def _find(self, action_id: str, payment: str) -> ActionResult:
        query: Any = {**_payment(payment), "limit": 100}
        listed = self.api.refunds.list(query).auto_paging_iter()
        ours = [refund for refund in listed if _action_of(refund) == action_id]
        if alive := [refund for refund in ours if refund.status not in _DEAD]:
            return _result(alive[0])
        # A dead refund may be an earlier attempt's, while the latest is still on its way.
        return ActionResult(Outcome.ABSENT, Problem.REFUND_FAILED if ours else "")


def _payment(reference: str) -> dict[str, str]:
    return {"payment_intent" if reference.startswith("pi_") else "charge": reference}


def _action_of(refund: stripe.Refund) -> str:
    return str(getattr(refund.metadata, METADATA_KEY, ""))


def _result(refund: stripe.Refund) -> ActionResult:
    if refund.status == "succeeded":
        return ActionResult(Outcome.DONE, reference=refund.id)
    if refund.status in _DEAD:
        return ActionResult(Outcome.REFUSED, Problem.REFUND_FAILED, refund.id)
    return ActionResult(Outcome.UNSURE, Problem.REFUND_PENDING, refund.id)


def _problem(error: stripe.StripeError) -> Problem:
    if error.http_status in (401, 403):
        return Problem.LOGIN_REFUSED
    return never_sent(error) or Problem.SERVER_BUSY
