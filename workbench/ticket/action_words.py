"""Actions in a few words, for buttons and the thread."""

from collections.abc import Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from core.money import format_money
from tickets.choices import ActionKind
from tickets.lines import list_lines
from tickets.proposals import Proposal

MAX_BUTTON_GOODS_CHARS = 60


def describe(proposal: Proposal, *, brief: bool = False) -> str:
    goods = proposal.item or list_lines(proposal.lines)
    values = {
        "order": proposal.order,
        "amount": proposal.amount and format_money(proposal.amount, proposal.currency),
        "coupon": proposal.coupon,
        "goods": Truncator(goods).chars(MAX_BUTTON_GOODS_CHARS) if brief else goods,
        "other": proposal.exchange_for,
    }
    for sentence in _sentences(proposal.kind):
        if all(value for name, value in values.items() if f"%({name})s" in sentence):
            elsewhere = proposal.kind == ActionKind.RESHIP and proposal.address
            return (
                _("%s to another address") % (sentence % values) if elsewhere else sentence % values
            )
    words = (ActionKind(proposal.kind).label, values["amount"], proposal.order)
    return " ".join(str(word) for word in words if word)


def describe_all(proposals: Sequence[Proposal]) -> str:
    first, *rest = (describe(each, brief=True) for each in proposals)
    return pgettext("between actions", ", ").join([first, *(s[0].lower() + s[1:] for s in rest)])


def then_send(proposals: Sequence[Proposal]) -> str:
    return _("%s, then send") % describe_all(proposals)


def _sentences(kind: str) -> list[str]:
    """The fullest first."""
    sentences: dict[str, list[str]] = {
        ActionKind.REFUND: [
            _("Refund %(amount)s on %(order)s for %(goods)s"),
            _("Refund %(amount)s on %(order)s"),
        ],
        ActionKind.COMPENSATE: [_("Give coupon %(coupon)s"), _("Credit %(amount)s on %(order)s")],
        ActionKind.RESHIP: [_("Reship %(goods)s of %(order)s"), _("Reship %(order)s")],
        ActionKind.CHANGE_ADDRESS: [_("Change the address of %(order)s")],
        ActionKind.CANCEL: [_("Cancel %(order)s")],
        ActionKind.RETURN: [
            _("Exchange %(goods)s of %(order)s for %(other)s"),
            _("Exchange %(order)s for %(other)s"),
            _("Take back %(goods)s of %(order)s"),
            _("Take back %(order)s"),
        ],
    }
    return sentences.get(kind, [])
