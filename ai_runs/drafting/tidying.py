"""Putting an answer into one form, and forgiving the slips that can mean only one thing."""

import re

from ai_runs.drafting import briefing
from ai_runs.drafting.briefing import Passages
from ai_runs.drafting.case import Case, Json
from ai_runs.drafting.schema import Citation, Proposal, ProposedAction, Suggestion
from checks.amounts import find_amounts
from checks.facts import OrderFacts
from checks.promises import promises_a_deed
from checks.quotes import locate_quote
from core.text.folding import fold

_ASKS = re.compile(r"[?¿]|\b(?:please|kindly|let (?:us|me) know|tell (?:us|me))\b|请|麻烦|[吗呢]")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((https?://[^\s()]{1,500})\)")
_GAP = re.compile(r"\.{3}|…+")


def tidy(answer: Suggestion, case: Case, passages: Passages) -> Suggestion:
    """Afterwards the fields of both shapes agree, and `kind` follows from what is cited."""
    orders = briefing.numbered_orders(case)
    if answer.kind == "question" and answer.sources and not _ASKS.search(fold(answer.draft_reply)):
        # Small models take the word to mean that the customer asked something.
        cites_policy = any(each.id in passages for each in answer.sources)
        answer = answer.model_copy(update={"kind": "policy" if cites_policy else "order"})
    actions = [_action(each, case, orders) for each in _actions(answer)]
    sources = [_citation(each, passages, orders) for each in answer.sources]
    if answer.kind == "order" and orders.keys().isdisjoint(each.id for each in sources):
        named = [k for k, o in orders.items() if briefing.names_order(answer.draft_reply, o.number)]
        sources += [Citation(id=id_) for id_ in named or (orders if len(orders) == 1 else [])]
    changes: Json = {
        "kind": _kind(answer, sources, orders),
        "sources": list(dict.fromkeys(sources)),
        "actions": actions,
        "action": actions[0].kind if actions else "reply",
        "proposal": actions[0].proposal if actions else None,
        "note": None,
        "draft_reply": _plain(answer.draft_reply),
    }
    if answer.note:
        field = "risks" if answer.risk_level != "low" else "next_actions"
        changes["missing_information" if changes["kind"] == "no_source" else field] = [answer.note]
    return answer.model_copy(update=changes)


def _plain(reply: str) -> str:
    """Without line ends that were escaped twice, or Markdown's links, which mail doesn't render."""
    reply = _MARKDOWN_LINK.sub(lambda m: m[2] if m[1] in m[2] else f"{m[1]} ({m[2]})", reply)
    return reply.replace("\\n", "\n").strip()


def _actions(answer: Suggestion) -> list[ProposedAction]:
    if answer.kind in ("order", "question") and not promises_a_deed(answer.draft_reply):
        return []  # Small models add a refund to "your parcel is on its way".
    if answer.actions or answer.action in ("reply", "escalate"):
        return answer.actions
    return [ProposedAction(kind=answer.action, proposal=answer.proposal or Proposal())]


def _kind(answer: Suggestion, sources: list[Citation], orders: dict[str, OrderFacts]) -> str:
    if answer.action == "escalate":
        return "escalate"
    if answer.kind == "policy" and not sources:
        return "no_source"
    only_orders = all(each.id in orders for each in sources)
    # The first shape has no way to say that its answer is from the order.
    return "order" if only_orders and "kind" not in answer.model_fields_set else answer.kind


def _citation(cited: Citation, passages: Passages, orders: dict[str, OrderFacts]) -> Citation:
    if cited.id in orders:
        return Citation(id=cited.id)
    passage = passages.get(cited.id)
    if passage is None or locate_quote(cited.quote, passage.text):
        return cited
    # Models shorten a quotation with dots. Every piece must still be there.
    pieces = [piece for piece in _GAP.split(cited.quote) if any(map(str.isalnum, piece))]
    spans = [locate_quote(piece, passage.text) for piece in pieces]
    if not spans or None in spans:
        return cited
    places = [place for span in spans for place in span or ()]
    return Citation(id=cited.id, quote=passage.text[min(places) : max(places)])


def _action(action: ProposedAction, case: Case, orders: dict[str, OrderFacts]) -> ProposedAction:
    given = action.proposal
    order = _order(given, case, orders) if given.model_fields_set else None
    changes: Json = {"order": order.number} if order else {}
    if order and given.amount:
        written = fold(given.amount)
        amount = next(find_amounts(written), None)
        whole = amount and (amount.start, amount.end) == (0, len(written))
        if amount and whole and order.currency in amount.currencies:
            changes["amount"] = str(amount.value)
    return action.model_copy(update={"proposal": given.model_copy(update=changes)})


def _order(given: Proposal, case: Case, orders: dict[str, OrderFacts]) -> OrderFacts | None:
    facts = case.facts
    if not given.order:
        only = facts.orders[0] if len(facts.orders) == 1 else None
        return facts.order(facts.ticket_order) or only
    named = [each for each in facts.orders if each.number.lstrip("#") == given.order.lstrip("#")]
    only = named[0] if len(named) == 1 else None
    return facts.order(given.order) or orders.get(given.order) or only
