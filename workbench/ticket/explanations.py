"""Why there is no draft, or why an action stopped, in plain words and with what to do next."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from ai_runs.models import AIRun, RunStatus
from checks.findings import Finding
from integrations.problems import Problem, explain
from tickets.choices import MAIL_KINDS
from tickets.models import Action
from tickets.states import ActionStatus

_TRY_OR_WRITE = _("Ask for a new draft, or write the reply yourself.")
_SEND_THE_NOTICE = _("No model saw this. Send the fixed notice below, or write your own.")
_ASK_A_SUPERVISOR = _("Hand it off to a supervisor, or write the reply yourself.")
_WRONG_ABOUT_THE_ORDER = (_("The draft was dropped: it was wrong about the order"), _TRY_OR_WRITE)
_PROMISED_OTHERWISE = (
    _("The draft was dropped: its promises and its actions differed"),
    _TRY_OR_WRITE,
)
_MISREAD = (_("The draft was dropped: it misread a source"), _TRY_OR_WRITE)
RUNS = {
    "NO_RELIABLE_SOURCE": (
        _("No current policy answers this"),
        _("Add the order, product or region and try again, or write the reply yourself."),
    ),
    "NO_REPLY_NEEDED": (
        _("No reply seems to be needed"),
        _("Close the ticket if you agree. The customer is not told."),
    ),
    "SENDER_LIMIT": (
        _("This customer has had today’s share of drafts"),
        _("It is drafted tomorrow. Ask for a draft now, or write the reply yourself."),
    ),
    "MODEL_UNAVAILABLE": (
        _("The model could not be reached"),
        _("It is drafted once the model is back. Try again now, or write the reply yourself."),
    ),
    "STRUCTURE_INVALID": (_("The model’s answer could not be used"), _TRY_OR_WRITE),
    "UNVERIFIED_SOURCE": (_("The draft was dropped: a citation did not hold"), _TRY_OR_WRITE),
    "FALSE_COMPLETION": (
        _("The draft was dropped: it claimed something that has not happened"),
        _("If it was done outside Signoff, record that first. Otherwise ask for a new draft."),
    ),
    "UNSUPPORTED_FIGURE": (_("The draft was dropped: a figure had no source"), _TRY_OR_WRITE),
    "WRONG_STATE": _WRONG_ABOUT_THE_ORDER,
    "WRONG_WINDOW": _WRONG_ABOUT_THE_ORDER,
    "UNAPPROVED_PROMISE": _PROMISED_OTHERWISE,
    "AMOUNT_NOT_STATED": _PROMISED_OTHERWISE,
    "MISPLACED_FIGURE": _MISREAD,
    "CONTRADICTED": _MISREAD,
    "ASKS_SECRET": (_("The draft was dropped: it asked for a secret"), _TRY_OR_WRITE),
    "INVALID_PROPOSAL": (
        _("The draft was dropped: its action didn’t fit the order"),
        _TRY_OR_WRITE,
    ),
    "SECRET_SENT": (_("The customer sent a password, code or card number"), _SEND_THE_NOTICE),
    "SECRET_ASKED": (_("The customer asked for a password or code"), _SEND_THE_NOTICE),
    "MODEL_REFUSED": (_("The model declined to answer"), _ASK_A_SUPERVISOR),
    "MODEL_ESCALATED": (_("The model thinks a supervisor should decide"), _ASK_A_SUPERVISOR),
}
SEVERAL_CAUSES = ("MODEL_UNAVAILABLE", "NO_REPLY_NEEDED")
FACTS = {"order": _("Order"), "product": _("Product"), "region": _("Region")}
STOPPED = {
    "WITHDRAWN": _("Undone before it started."),
    "THREAD_CHANGED": _("The customer wrote again or the facts changed, so it was stopped."),
    "ANSWERED_SINCE": _("A newer reply took its place."),
    "SOURCE_WITHDRAWN": _("A policy that it cited was withdrawn."),
    "AUTHORITY_LOST": _("Its approver may no longer approve it."),
    "ORDER_CHANGED": _("The order has changed, and no longer allows it."),
    "AUTO_SEND_OFF": _("Auto-send was turned off before it left."),
    "DEPENDENCY_FAILED": _("The action before it did not succeed."),
    "CUSTOMER_ADDRESS": _("One of its recipients turned out to be the customer."),
    "FALSE_COMPLETION": _("It claims something that the record no longer shows."),
    "WRONG_STATE": _("It says something of the order that is no longer so."),
    "SETTLED_AS_FAILED": _("A supervisor found that it did not happen."),
}
ACTION_TONES: dict[str, str] = {
    ActionStatus.PENDING: "warn",
    ActionStatus.RUNNING: "info",
    ActionStatus.SUCCEEDED: "ok",
    ActionStatus.FAILED: "danger",
    ActionStatus.UNKNOWN: "danger",
    ActionStatus.CANCELLED: "neutral",
}


@dataclass(frozen=True)
class Explanation:
    code: str
    happened: object
    advice: object
    details: list[str]
    missing: list[object]

    @property
    def final(self) -> bool:
        """A stop rule would stop the next run too."""
        return self.code in ("SECRET_SENT", "SECRET_ASKED")


def explain_run(run: AIRun) -> Explanation | None:
    """For a run that ended without a draft."""
    ended = (RunStatus.FAILED, RunStatus.FALLBACK, RunStatus.HUMAN_HANDOFF)
    if run.status not in ended or run.suggestion:
        return None
    happened, advice = RUNS.get(run.error_code, (_("There is no draft"), _TRY_OR_WRITE))
    details = [Finding.from_json(each).detail for each in run.findings if each["blocking"]]
    if run.detail and (run.error_code in SEVERAL_CAUSES or run.error_code not in RUNS):
        details.append(run.detail)
    missing: list[object] = []
    if run.error_code == "NO_RELIABLE_SOURCE":
        named = [*run.snapshot.get("missing", []), *run.snapshot.get("missing_information", [])]
        missing = [FACTS.get(fact, fact) for fact in dict.fromkeys(named)]
    return Explanation(run.error_code, happened, advice, details, missing)


def is_task(action: Action) -> bool:
    waiting = action.status == ActionStatus.PENDING and not action.held
    return waiting and action.connector == Action.PERSON


def in_sandbox(action: Action) -> bool:
    return action.status == ActionStatus.SUCCEEDED and action.connector == "sandbox"


def tone_of(action: Action) -> str:
    return (
        "violet"
        if in_sandbox(action)
        else "warn"
        if action.awaited
        else ACTION_TONES[action.status]
    )


def delivery_label(action: Action) -> object:
    if action.held:
        return _("On hold")
    if is_task(action):
        return _("Waiting for a person")
    if action.awaited:
        return _("Waiting for the provider")
    if in_sandbox(action):
        return _("In the sandbox")
    if action.kind in MAIL_KINDS and action.status == ActionStatus.SUCCEEDED:
        return _("Sent")
    if action.kind in MAIL_KINDS and action.status == ActionStatus.PENDING:
        return _("Not sent yet")
    return (
        _("Done elsewhere") if action.connector == Action.ELSEWHERE else action.get_status_display()
    )


def explain_action(action: Action) -> object:
    if action.held:
        return _("The customer wrote again, so it waits until someone releases it.")
    if is_task(action):
        return _("No connector does this. Do it yourself, then record its reference.")
    if in_sandbox(action):
        return _("Nothing real was sent or paid.")
    if action.awaited or (action.status == ActionStatus.UNKNOWN and action.provider_code):
        return _("%s The reply leaves once it has.") % explain(action.error_code)
    if action.status == ActionStatus.UNKNOWN:
        return _("It may or may not have happened. It is not retried until that is known.")
    if action.status == ActionStatus.PENDING and action.error_code:
        return _("%s It will be tried again.") % explain(action.error_code)
    if action.status == ActionStatus.FAILED and action.error_code not in STOPPED:
        return _("%s A supervisor can retry it.") % explain(action.error_code)
    if action.error_code in (Problem.UNKNOWN_REFUND, Problem.CC_REFUSED):
        return explain(action.error_code)
    return STOPPED.get(action.error_code, "")
