"""Why a proposed action doesn't fit the record. A draft's findings store these codes."""

from django.utils.translation import gettext_noop

from core.reasons import Wording

TOO_MANY_ACTIONS = Wording(
    "TOO_MANY_ACTIONS", gettext_noop("One approval holds at most %d actions.")
)
ACTION_TWICE = Wording("ACTION_TWICE", gettext_noop("The same action is listed twice."))
PARTIAL_CANCELLATION = Wording(
    "PARTIAL_CANCELLATION",
    gettext_noop("A cancellation is of the whole order. Refund the lines instead."),
)
ORDER_MISSING = Wording("ORDER_MISSING", gettext_noop("Name the order."))
NO_SUCH_ORDER = Wording("NO_SUCH_ORDER", gettext_noop("This customer has no order %s."))
AMBIGUOUS_ORDER = Wording(
    "AMBIGUOUS_ORDER",
    gettext_noop("Two stores have an order %s for this customer. Link one to the ticket first."),
)
LINES_UNPRICED = Wording(
    "LINES_UNPRICED", gettext_noop("What these lines cost is unknown. Name the amount.")
)
AMOUNT_MISSING = Wording("AMOUNT_MISSING", gettext_noop("Name the amount."))
OTHER_CURRENCY = Wording("OTHER_CURRENCY", gettext_noop("The order was paid in %s."))
OVER_THE_LINES = Wording(
    "OVER_THE_LINES",
    gettext_noop("These lines cost %s. Refund anything more as an action of its own."),
)
ZERO_AMOUNT = Wording("ZERO_AMOUNT", gettext_noop("The amount must be more than zero."))
OVER_WHAT_IS_LEFT = Wording(
    "OVER_WHAT_IS_LEFT", gettext_noop("Only %(left)s is left to refund on %(order)s.")
)
STREET_MISSING = Wording("STREET_MISSING", gettext_noop("The address needs its street."))
ADDRESS_MISSING = Wording(
    "ADDRESS_MISSING", gettext_noop("An address change needs the new address.")
)
NO_SUCH_COUPON = Wording("NO_SUCH_COUPON", gettext_noop("This customer can't be given coupon %s."))
COUPON_WITH_AMOUNT = Wording(
    "COUPON_WITH_AMOUNT", gettext_noop("A coupon has its own value. Give a coupon or an amount.")
)
BAD_LINE = Wording("BAD_LINE", gettext_noop("Give each line as its SKU or title, and a quantity."))
TOO_MANY_LINES = Wording("TOO_MANY_LINES", gettext_noop("Choose at most %d lines."))
NO_SUCH_LINE = Wording("NO_SUCH_LINE", gettext_noop("%(order)s has no line “%(line)s”."))
AMBIGUOUS_LINE = Wording(
    "AMBIGUOUS_LINE",
    gettext_noop("%(order)s has several lines “%(line)s”. Give both the SKU and the title."),
)
QUANTITY_TOO_HIGH = Wording("QUANTITY_TOO_HIGH", gettext_noop("%(order)s has only %(line)s."))
BAD_QUANTITY = Wording("BAD_QUANTITY", gettext_noop("A quantity is a whole number, 1 or more."))
ORDER_CANCELLED = Wording(
    "ORDER_CANCELLED", gettext_noop("%s is cancelled, so only its money can still be given back.")
)
TOO_LATE_TO_CANCEL = Wording(
    "TOO_LATE_TO_CANCEL",
    gettext_noop("%s has shipped, so it can't be cancelled. Offer a return instead."),
)
TOO_LATE_TO_REDIRECT = Wording(
    "TOO_LATE_TO_REDIRECT", gettext_noop("%s has shipped, so its address can't be changed.")
)
NOT_SHIPPED = Wording(
    "NOT_SHIPPED", gettext_noop("%s hasn't shipped yet, so nothing can be sent again or returned.")
)
ALREADY_RETURNED = Wording("ALREADY_RETURNED", gettext_noop("%s has already been returned."))
