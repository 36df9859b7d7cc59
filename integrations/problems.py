"""Why a mail server or a connector did not do as asked. Codes only: a server's words may quote
the customer or a secret, so they are never stored or logged."""

import ssl
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _


class Problem(models.TextChoices):
    UNREACHABLE = (
        "UNREACHABLE",
        _("The server could not be reached. Check the host, the port and the firewall."),
    )
    BAD_CERTIFICATE = (
        "BAD_CERTIFICATE",
        _("The server's certificate is not trusted. Check the host name, or add its authority."),
    )
    NO_TLS = (
        "NO_TLS",
        _("No TLS connection could be made. Check the port and the security setting."),
    )
    LOGIN_REFUSED = "LOGIN_REFUSED", _("The server refused the sign-in. Enter the secret again.")
    TOKEN_REFUSED = (
        "TOKEN_REFUSED",
        _("The OAuth provider gave no access token. Renew the client secret or refresh token."),
    )
    SECRET_UNREADABLE = (
        "SECRET_UNREADABLE",
        _("The stored secret cannot be opened. Restore the delivery key, or enter it again."),
    )
    NO_FOLDER = "NO_FOLDER", _("The mail folder could not be opened. Check its name.")
    SERVER_BUSY = "SERVER_BUSY", _("The server asked for another try later.")
    ADDRESS_REFUSED = "ADDRESS_REFUSED", _("The mail server refused the recipient's address.")
    CC_REFUSED = "CC_REFUSED", _("It was sent, but the mail server refused an address in Cc.")
    REFUSED = "REFUSED", _("The server refused the request.")
    NO_ANSWER = "NO_ANSWER", _("The request was sent but no clear answer came back.")
    NOT_PERFORMED = "NOT_PERFORMED", _("The provider has no record of it. It can be retried.")
    BOUNCED = "BOUNCED", _("The reply came back undelivered.")
    REFUND_PENDING = "REFUND_PENDING", _("The provider has accepted it but not completed it yet.")
    REFUND_OVERDUE = (
        "REFUND_OVERDUE",
        _("The provider has had it for a day without completing it."),
    )
    UNKNOWN_REFUND = (
        "UNKNOWN_REFUND",
        _("Nothing was paid: the provider shows a refund of this order that Signoff didn't know."),
    )
    REFUND_FAILED = (
        "REFUND_FAILED",
        _("The provider reports that the refund failed or was cancelled."),
    )
    WRONG_PAYMENT = (
        "WRONG_PAYMENT",
        _("Stripe has no such payment in the order's currency. Check its payment reference."),
    )
    NO_SUCH_STORE = "NO_SUCH_STORE", _("No open store answers at that address.")
    NO_PERMISSION = (
        "NO_PERMISSION",
        _("The store's app lacks a permission. Give it the scopes that the Stores page names."),
    )
    UNREADABLE_ANSWER = "UNREADABLE_ANSWER", _("The store's answer could not be read as orders.")
    WRONG_ORDER = (
        "WRONG_ORDER",
        _("The store has no one order with this number, customer and currency."),
    )
    ORDER_MOVED_ON = (
        "ORDER_MOVED_ON",
        _("Nothing was changed: the store shows the order as being packed, shipped or cancelled."),
    )
    INTERRUPTED = "INTERRUPTED", _("The executor stopped before it could record the result.")
    FILE_UNREADABLE = "FILE_UNREADABLE", _("A file of this reply could not be read from storage.")
    INTERNAL_ERROR = "INTERNAL_ERROR", _("Signoff failed unexpectedly. The log has the details.")


def problem_choices() -> list[tuple[str, Any]]:
    """A function, so that a new problem needs no migration."""
    return Problem.choices


class Trouble(Exception):
    """Something went wrong before anything was performed."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.value)
        self.problem = problem


def connection_problem(error: OSError) -> Problem:
    if isinstance(error, ssl.SSLCertVerificationError):
        return Problem.BAD_CERTIFICATE
    return Problem.NO_TLS if isinstance(error, ssl.SSLError) else Problem.UNREACHABLE


def explain(code: str) -> str:
    return str(Problem(code).label) if code in Problem.values else code
