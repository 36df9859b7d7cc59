"""What a well-formed answer must pass before a person sees it as a draft. Pure functions."""

import re
from collections.abc import Iterator

from ai_runs import reasons
from ai_runs.drafting import briefing
from ai_runs.drafting.briefing import Passages
from ai_runs.drafting.case import Case
from ai_runs.drafting.schema import Suggestion
from checks.evidence import Evidence
from checks.findings import Finding
from checks.quotes import locate_quote
from checks.record import unsupported_claims
from checks.reply import check_figures, check_meaning, unfilled_placeholders
from checks.secrets import find_secret_requests
from core.money import format_money
from core.text.folding import fold
from core.text.language import is_written_in
from tickets.proposals import Proposal, check_proposals, read_proposals

# In UTF-8 bytes of letters and digits, which weigh English and Chinese about equally.
MIN_QUOTE_BYTES = 5
MAX_ECHO_BYTES = 39  # some eight words, or thirteen Chinese characters

# A mask such as [email], a passage's id, or "[insert date]".
_IN_BRACKETS = re.compile(r"\[[^\[\]\n]{2,80}\]")
# A Cyrillic letter inside a Latin word reads the same to a person and hides the word from a rule.
_LOOKALIKE = re.compile("[a-z][\u0400-\u04ff]|[\u0400-\u04ff][a-z]")
# An order, tracking or return number, or a voucher code.
_REFERENCE = re.compile(
    r"\b(?:(?!usd|rmb|cny|eur|gbp|hkd|twd)[a-z]{1,8}-?\d{3}[a-z\d-]*|\d{7,}[a-z\d]*)\b|#\d{3,}",
    re.ASCII,
)


def check(suggestion: Suggestion, case: Case, passages: Passages) -> list[Finding]:
    """Every finding. The first that blocks gives a failed run its error code."""
    reply, facts = suggestion.draft_reply, case.facts
    misfits = check_proposals(suggestion.model_dump()["actions"], facts)
    proposals = [] if misfits else proposals_of(suggestion, case)
    customer = briefing.customer_words(case)
    cited = [passages[source.id] for source in suggestion.sources if source.id in passages]
    evidence = Evidence(
        today=case.today,
        asked_on=case.thread[0].sent_on if case.thread else None,
        facts=facts,
        passages=list({f"{each.section or each.title}\n{each.text}": None for each in cited}),
        actions=[each.deed for each in proposals],
        customer=customer,
    )
    on_record = [*(each.title for each in cited), *_on_record(proposals, case)]
    trusted = [*evidence.passages, *on_record]
    figures = check_figures(reply, evidence, on_record)
    references = _unknown_references(reply, trusted, customer)
    return [
        *_unfinished(reply, trusted),
        *unfilled_placeholders(reply),
        *_unverified(suggestion, case, passages),
        *_internal_wording(reply, passages),
        # A draft's own proposal has not happened yet, so it supports no claim.
        *unsupported_claims(
            reply,
            deeds=facts.deeds,
            order_numbers=facts.order_numbers,
            ticket_order=(proposals[0].order if proposals else "") or facts.ticket_order,
            totals={order.number: order.total for order in facts.orders},
        ),
        *find_secret_requests(reply),
        *misfits,
        *_invented_address(proposals, case),
        *_unproposed_coupons(reply, case, [*trusted, *customer]),
        *figures,
        *check_meaning(reply, evidence),
        *(found for found in references if not any(_overlap(found, each) for each in figures)),
        *(
            []
            if is_written_in(reply, case.language)
            else [Finding("WRONG_LANGUAGE", blocking=False)]
        ),
    ]


def proposals_of(suggestion: Suggestion, case: Case) -> list[Proposal]:
    return read_proposals(suggestion.model_dump()["actions"], case.facts)


def _on_record(proposals: list[Proposal], case: Case) -> list[str]:
    texts = []
    for proposal in proposals:
        if proposal.amount is not None:
            texts.append(format_money(proposal.amount, proposal.currency))
        if coupon := case.facts.coupon(proposal.coupon):
            texts += briefing.describe_coupon(coupon).values()
    return texts + briefing.record_texts(case.facts)


def _unfinished(reply: str, trusted: list[str]) -> Iterator[Finding]:
    if not reply.strip():
        yield _finding("STRUCTURE_INVALID", reasons.EMPTY_REPLY())
    folded, known = fold(reply), fold("\n".join(trusted))
    for match in _IN_BRACKETS.finditer(folded):
        if match[0] not in known:
            yield _finding("STRUCTURE_INVALID", reasons.PLACEHOLDER_LEFT(), reply, *match.span())
    if mixed := _LOOKALIKE.search(folded):
        yield _finding("STRUCTURE_INVALID", reasons.MIXED_ALPHABETS(), reply, *mixed.span())


def _unverified(suggestion: Suggestion, case: Case, passages: Passages) -> Iterator[Finding]:
    orders = briefing.numbered_orders(case)
    for source in (each for each in suggestion.sources if each.id not in orders):
        if source.id not in passages:
            reason = reasons.NO_SUCH_PASSAGE(source.id)
        elif not locate_quote(source.quote, passages[source.id].text):
            reason = reasons.QUOTE_NOT_FOUND(source.id)
        elif len(source.quote.encode()) < min(MIN_QUOTE_BYTES, _size(passages[source.id].text)):
            reason = reasons.QUOTE_TOO_SHORT(source.id)
        else:
            continue
        yield _finding("UNVERIFIED_SOURCE", reason)


def _size(passage: str) -> int:
    """An answer of "Yes." is short, and whole."""
    return len("".join(filter(str.isalnum, passage)).encode())


def _internal_wording(reply: str, passages: Passages) -> Iterator[Finding]:
    """Wording that only an internal passage has, whether it was cited or not."""
    if not any(passage.internal for passage in passages.values()):
        return
    wording: dict[bool, set[str]] = {True: set(), False: set()}
    for passage in passages.values():
        wording[passage.internal].update(letters for letters, _span in _stretches(passage.text))
    reserved = wording[True] - wording[False]
    spans = [span for letters, span in _stretches(reply) if letters in reserved]
    if spans:
        reason = reasons.INTERNAL_QUOTED()
        yield _finding("UNVERIFIED_SOURCE", reason, reply, spans[0][0], spans[-1][1])


def _stretches(text: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each shortest run of letters and digits that is too long to be shared by chance."""
    folded = fold(text)
    places = [place for place, char in enumerate(folded) if char.isalnum()]
    letters = "".join(folded[place] for place in places)
    for first in range(len(letters)):
        encoded = letters[first : first + MAX_ECHO_BYTES].encode()
        if len(encoded) >= MAX_ECHO_BYTES:
            stretch = encoded[:MAX_ECHO_BYTES].decode(errors="ignore")
            yield stretch, (places[first], places[first + len(stretch) - 1] + 1)


def _invented_address(proposals: list[Proposal], case: Case) -> Iterator[Finding]:
    said = "\n".join(briefing.customer_words(case))
    if not all(proposal.address_is_in(said, case.facts) for proposal in proposals):
        yield _finding("INVALID_PROPOSAL", reasons.ADDRESS_NOT_GIVEN())


def _unproposed_coupons(reply: str, case: Case, known: list[str]) -> Iterator[Finding]:
    """Telling someone a code gives them the coupon, so it must be approved as compensation."""
    already_known = "\n".join(known)
    for coupon in case.facts.coupons:
        # A code such as THANKS is also a word, so only its capitals count.
        case_rule = 0 if coupon.code.isalpha() else re.IGNORECASE
        code = re.compile(rf"\b{re.escape(coupon.code)}\b", re.ASCII | case_rule)
        if (match := code.search(reply)) and not code.search(already_known):
            reason = reasons.COUPON_NOT_PROPOSED(coupon.code)
            yield _finding("INVALID_PROPOSAL", reason, reply, *match.span())


def _unknown_references(reply: str, trusted: list[str], customer: list[str]) -> Iterator[Finding]:
    def bare(*texts: str) -> str:
        return re.sub(r"[ #().-]", "", fold("\n".join(texts)))

    known, asserted = bare(*trusted), bare(*customer)
    for match in _REFERENCE.finditer(fold(reply)):
        if bare(match[0]) not in known:
            invented = bare(match[0]) not in asserted
            code = "UNSUPPORTED_FIGURE" if invented else "CUSTOMER_FIGURE"
            yield Finding(code, *match.span(), reply[slice(*match.span())], blocking=invented)


def _overlap(one: Finding, other: Finding) -> bool:
    return one.start < other.end and other.start < one.end


def _finding(code: str, reason: str, reply: str = "", start: int = 0, end: int = 0) -> Finding:
    return Finding(code, start, end, reply[start:end], params={"reason": reason})
