"""Money is stored as whole minor units beside its currency. It is converted only here."""

from decimal import Decimal, InvalidOperation

from babel import numbers
from django.utils.translation import gettext as _

from core.errors import Invalid

MAX_AMOUNT = Decimal(10**12)


def clean_currency(currency: str) -> str:
    code = currency.strip().upper()
    if not numbers.is_currency(code):
        detail = _("“%s” is not a currency code such as USD or CNY.") % currency[:20]
        raise Invalid("UNKNOWN_CURRENCY", detail, field="currency")
    return code


def to_minor(amount: Decimal | str | int, currency: str, *, field: str = "amount") -> int:
    """Exact or refused: 49.999 USD is an error, not $50.00."""
    try:
        value = Decimal(amount)
        in_range = 0 <= value < MAX_AMOUNT
    except InvalidOperation:
        in_range = False
    if not in_range:
        detail = _("“%s” is not an amount such as 49.00.") % str(amount)[:20]
        raise Invalid("INVALID_AMOUNT", detail, field=field)
    digits = numbers.get_currency_precision(currency)
    if value != round(value, digits):
        detail = _("%(currency)s amounts have at most %(digits)d decimals.")
        raise Invalid(
            "INVALID_AMOUNT", detail % {"currency": currency, "digits": digits}, field=field
        )
    return int(value.scaleb(digits))


def to_major(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-numbers.get_currency_precision(currency))


def format_money(minor: int, currency: str) -> str:
    return numbers.format_currency(to_major(minor, currency), currency, locale="en_US")
