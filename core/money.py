"""Money is stored as whole minor units beside its currency. It is converted only here."""

from decimal import Decimal, InvalidOperation
from functools import lru_cache

from babel import numbers
from django.utils.translation import gettext as _

from core.errors import Invalid

MAX_AMOUNT = Decimal(10**12)
# ISO 4217's minor units, where they are not 2. Stored amounts depend on this table, so it changes
# only with a migration. Babel's figures are for display, and differ between its versions.
_DECIMALS = {
    **dict.fromkeys(["BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG"], 0),
    **dict.fromkeys(["RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF"], 0),
    **dict.fromkeys(["BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"], 3),
    **dict.fromkeys(["CLF", "UYW"], 4),
}


def decimals_of(currency: str) -> int:
    return _DECIMALS.get(currency, 2)


@lru_cache(maxsize=256)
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
    digits = decimals_of(currency)
    if value != round(value, digits):
        detail = _("%(currency)s amounts have at most %(digits)d decimals.")
        raise Invalid(
            "INVALID_AMOUNT", detail % {"currency": currency, "digits": digits}, field=field
        )
    return int(value.scaleb(digits))


def to_major(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-decimals_of(currency))


def format_money(minor: int, currency: str) -> str:
    pattern = "¤#,##0." + "0" * decimals_of(currency)
    return numbers.format_currency(
        to_major(minor, currency), currency, pattern.rstrip("."), "en_US", currency_digits=False
    )
