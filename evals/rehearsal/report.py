"""A finished rehearsal as one person may see it: for the page, REST and the terminal alike."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from django.conf.locale import LANG_INFO
from django.db.models import QuerySet
from django.utils.translation import get_language_info, gettext
from django.utils.translation import gettext_lazy as _

from accounts.access import Perm, teams_with
from accounts.models import User
from evals.access import READERS, teams_for
from evals.models import EvalRun, Mark, Rehearsed
from tickets.choices import Category
from tickets.models import Ticket

Json = dict[str, Any]

ENDINGS = {
    "NO_RELIABLE_SOURCE": _("No current policy answers this question."),
    "NO_ORDER_STATE": _(
        "It asks about an order, and no draft could be made from that day's record."
    ),
    "NOT_QUOTABLE": _("A policy may answer it, but drafting from it needs a model."),
    "NO_REPLY_NEEDED": _("The message asks nothing of support."),
    "SECRET_SENT": _("The customer sent a password, code, card or ID number."),
    "SECRET_ASKED": _("The customer asked for a password, code or number."),
    "MODEL_ESCALATED": _("The model thinks that a supervisor should decide."),
    "MODEL_REFUSED": _("The model declined to answer."),
}
UNKNOWNS = {
    "order": _("The order's state on that day is inferred from its dates. Refunds are left out."),
    "no_order": _("No order of theirs is on record for that day. The team may have had one."),
    "files": _("The draft saw the attachments' names, and not what is in them."),
    "notes": _("The team had private notes, which the draft did not see."),
    "not_compared": _("No policy was found to hold the team's answer against."),
    "unread": _("No model read the team's answer, so only its figures and periods were compared."),
}
METHODS = {
    "figure": _("By rule: the policy gives another figure for the same thing."),
    "window": _("By rule: the policy's period, counted from the order's dates, says otherwise."),
    "reading": _("By a model's second reading, which can be wrong."),
}
LIMITS = [
    _("Each draft is for the team's first answer, on its day, but with today's policies."),
    _("A draft that passes the checks can still be wrong. Only a person's mark says that."),
    _("Calls, chats, coupons and earlier refunds are not known to a rehearsal."),
    _("A past answer that contradicts today's policy may have been right at the time."),
]


def rows_of(user: User, run: EvalRun) -> QuerySet[Rehearsed]:
    """Those whose tickets the user may read now."""
    return _of_own_teams(user, run).filter(ticket__team__in=teams_with(user, Perm.VIEW_TICKETS))


def missing_policies(user: User, run: EvalRun) -> list[Json]:
    """Most frequent first. An editor sees these too, so they name no ticket."""
    groups: dict[UUID | None, list[Any]] = defaultdict(list)
    rows = _of_own_teams(user, run).exclude(topic=None).order_by("-day", "pk")
    for topic, lesson in rows.values_list("topic", "lesson"):
        groups[topic].append(lesson)
    return [
        {
            "topic": str(topic),
            "count": len(lessons),
            "questions": list(dict.fromkeys(each["question"] for each in lessons)),
            "answers": list(dict.fromkeys(each["answer"] for each in lessons)),
        }
        for topic, lessons in sorted(groups.items(), key=lambda group: -len(group[1]))
    ]


def report_of(user: User, run: EvalRun) -> Json:
    rows = list(rows_of(user, run).order_by("-day", "pk"))
    judged = [row for row in rows if not row.error]
    marks = Counter(row.mark for row in judged)
    endings = Counter(row.seen["ending"] for row in judged if not row.passed)
    return {
        **_tally(judged),
        "only_asking": sum(row.seen["kind"] == "question" for row in judged),
        "errors": len(rows) - len(judged),
        "first_day": str(rows[-1].day) if rows else None,
        "last_day": str(rows[0].day) if rows else None,
        "marked_right": marks[Mark.RIGHT],
        "marked_wrong": marks[Mark.WRONG],
        "contradicting": sum(bool(row.conflicts) for row in judged),
        "by_category": _by(judged, lambda row: row.category, _category_name),
        "by_language": _by(judged, lambda row: row.language, _language_name),
        "why_not": [
            {"code": code, "detail": _why(code), "count": count}
            for code, count in endings.most_common()
        ],
        "missing_policies": missing_policies(user, run),
        "limits": list(map(str, LIMITS)),
        "tickets": list(map(row_json, rows)),
    }


def row_json(row: Rehearsed) -> Json:
    return {
        "ticket_id": str(row.ticket_id),
        "reference": Ticket.reference_of(row.ticket_id),
        "day": str(row.day),
        **{name: getattr(row, name) for name in ("category", "language", "passed", "mark")},
        "subject": row.asked["subject"],
        "earlier": row.asked["earlier"],
        "question": row.asked["body"],
        "answer": row.answer,
        "seen": row.seen,
        "why_not": "" if row.passed else str(row.error) or _why(row.seen["ending"]),
        "error": str(row.error),
        "contradictions": [
            each | {"method": str(METHODS[each["decided_by"]])} for each in row.conflicts
        ],
        "unknown": [{"code": code, "detail": str(UNKNOWNS[code])} for code in row.unknowns],
    }


def text_lines(report: Json) -> Iterator[str]:
    yield (
        gettext("%(passed)d of %(total)d past tickets would have had a draft that passes.") % report
    )
    for heading, name in [(_("Category"), "by_category"), (_("Language"), "by_language")]:
        tallies = (f"{each['name']}: {each['passed']}/{each['total']}" for each in report[name])
        yield from _section(heading, tallies)
    yield from _section(
        _("Why the others would not"),
        (f"{each['count']} × {each['detail']}" for each in report["why_not"]),
    )
    yield from _section(
        _("Missing policies"),
        (f"{each['count']} × {each['questions'][0]}" for each in report["missing_policies"]),
    )
    yield from _section(
        _("Past answers that contradict today's policy"),
        (
            f"#{row['reference']} “{each['said']}” / {each['source']} “{each['policy']}” "
            f"{each['method']}"
            for row in report["tickets"]
            for each in row["contradictions"]
        ),
    )
    yield from _section(_("What a rehearsal cannot know"), report["limits"])


def _section(heading: object, lines: Iterable[str]) -> list[str]:
    indented = [f"  {' '.join(line.split())}" for line in lines]
    return ["", str(heading), *indented] if indented else []


def _of_own_teams(user: User, run: EvalRun) -> QuerySet[Rehearsed]:
    return run.rehearsed.filter(ticket__team__in=teams_for(user, READERS))


def _tally(rows: Sequence[Rehearsed]) -> Json:
    return {"passed": sum(row.passed for row in rows), "total": len(rows)}


def _by(
    rows: Sequence[Rehearsed], key: Callable[[Rehearsed], str], name: Callable[[str], str]
) -> list[Json]:
    return [
        {"code": code, "name": name(code), **_tally([row for row in rows if key(row) == code])}
        for code, _count in Counter(map(key, rows)).most_common()
    ]


def _why(ending: str) -> str:
    return str(ENDINGS.get(ending) or f"{_('The draft did not pass the checks.')} ({ending})")


def _category_name(code: str) -> str:
    return str(dict(Category.choices).get(code, code))


def _language_name(code: str) -> str:
    known = code in LANG_INFO
    return str(
        get_language_info(code)["name_translated"] if known else code or _("Too short to tell")
    )
