"""Approvals that a customer's message has held, as the ticket screen shows them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from django.utils.translation import gettext as _

from tickets.choices import ActionKind
from tickets.models import Action
from workbench.ticket.action_words import describe_all, then_send


@dataclass(frozen=True)
class Held:
    first: Action
    summary: str
    addresses: list[str]
    reply: str = ""


def held_approvals(actions: Iterable[Action]) -> list[Held]:
    held = (action for action in actions if action.held)
    return [_held(list(each)) for _id, each in groupby(held, lambda a: a.approval_event_id)]


def _held(actions: list[Action]) -> Held:
    if (mail := actions[0]).kind == ActionKind.SIDE_MAIL:
        return Held(mail, _("Mail to %s") % ", ".join(mail.recipients), [])
    deeds = [each.proposal for each in actions if each.kind != ActionKind.REPLY]
    addresses = [each.address for each in deeds if each.address]
    if actions[-1].kind != ActionKind.REPLY:
        return Held(actions[0], describe_all(deeds), addresses)
    summary = then_send(deeds) if deeds else _("Send reply")
    if cc := actions[-1].cc:
        summary += " · " + _("Cc %s") % ", ".join(cc)
    return Held(actions[0], summary, addresses, actions[-1].text)
