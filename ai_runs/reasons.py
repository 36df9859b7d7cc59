"""Why a run has no draft, or a draft did not pass. Runs store these codes."""

from django.utils.translation import gettext_noop

from core.reasons import Wording

OTHER_PROVIDER = Wording("OTHER_PROVIDER", gettext_noop("SIGNOFF_MODEL_PROVIDER is not set to %s."))
MALFORMED_KEY = Wording(
    "MALFORMED_KEY", gettext_noop("SIGNOFF_MODEL_API_KEY holds a character that no key has.")
)
MALFORMED_ADDRESS = Wording(
    "MALFORMED_ADDRESS",
    gettext_noop("SIGNOFF_MODEL_BASE_URL must look like https://host:port/path."),
)
NO_KEY = Wording("NO_KEY", gettext_noop("Set SIGNOFF_MODEL_API_KEY to use the anthropic provider."))
NOT_A_MODEL = Wording(
    "NOT_A_MODEL",
    gettext_noop("The model's address answered with a page, not a model. Check it and any proxy."),
)
UNREADABLE_STREAM = Wording("UNREADABLE_STREAM", gettext_noop("The model's answer was unreadable."))
TIMED_OUT = Wording("TIMED_OUT", gettext_noop("The model did not answer in time."))
CONNECTION_FAILED = Wording(
    "CONNECTION_FAILED", gettext_noop("The connection to the model failed.")
)
RATE_LIMITED = Wording("RATE_LIMITED", gettext_noop("The model's rate limit was reached."))
OVERLOADED = Wording("OVERLOADED", gettext_noop("The model is overloaded or down."))
KEY_REFUSED = Wording(
    "KEY_REFUSED", gettext_noop("The provider refused the key. Check SIGNOFF_MODEL_API_KEY.")
)
NO_CREDIT = Wording("NO_CREDIT", gettext_noop("The account at the provider has no credit left."))
MODEL_FORBIDDEN = Wording(
    "MODEL_FORBIDDEN", gettext_noop("The key may not use this model. Check SIGNOFF_MODEL_API_KEY.")
)
NO_SUCH_MODEL = Wording(
    "NO_SUCH_MODEL",
    gettext_noop("No such model at that address. Check SIGNOFF_MODEL and SIGNOFF_MODEL_BASE_URL."),
)
REQUEST_REFUSED = Wording("REQUEST_REFUSED", gettext_noop("The provider refused the request (%d)."))
NO_ADDRESS = Wording(
    "NO_ADDRESS",
    gettext_noop("Set SIGNOFF_MODEL and SIGNOFF_MODEL_BASE_URL to use the openai provider."),
)
NO_SUCH_PROMPT = Wording(
    "NO_SUCH_PROMPT", gettext_noop("There is no readable prompt version “%s”.")
)
CUT_OFF = Wording("CUT_OFF", gettext_noop("It was cut off, or too long."))
BLANK_ANSWER = Wording("BLANK_ANSWER", gettext_noop("It was blank."))
EMPTY_REPLY = Wording("EMPTY_REPLY", gettext_noop("The reply is empty."))
PLACEHOLDER_LEFT = Wording("PLACEHOLDER_LEFT", gettext_noop("A placeholder was left in the reply."))
MIXED_ALPHABETS = Wording("MIXED_ALPHABETS", gettext_noop("A word mixes alphabets."))
NO_SUCH_PASSAGE = Wording("NO_SUCH_PASSAGE", gettext_noop("There is no passage %s."))
QUOTE_NOT_FOUND = Wording("QUOTE_NOT_FOUND", gettext_noop("The quoted words are not in %s."))
QUOTE_TOO_SHORT = Wording(
    "QUOTE_TOO_SHORT", gettext_noop("The quotation from %s is too short to show anything.")
)
INTERNAL_QUOTED = Wording(
    "INTERNAL_QUOTED", gettext_noop("An internal document must not be quoted to the customer.")
)
ADDRESS_NOT_GIVEN = Wording(
    "ADDRESS_NOT_GIVEN", gettext_noop("The customer did not give that address.")
)
COUPON_NOT_PROPOSED = Wording(
    "COUPON_NOT_PROPOSED", gettext_noop("The reply gives away coupon %s without proposing it.")
)
MODEL_ESCALATED = Wording(
    "MODEL_ESCALATED", gettext_noop("The model thinks that a supervisor should decide.")
)
NO_RELIABLE_SOURCE = Wording(
    "NO_RELIABLE_SOURCE", gettext_noop("No current policy answers this question.")
)
CHECKS_FAILED = Wording("CHECKS_FAILED", gettext_noop("The draft did not pass the checks."))
SECRET_SENT = Wording(
    "SECRET_SENT", gettext_noop("The customer sent a password, code, card or ID number.")
)
SECRET_ASKED = Wording(
    "SECRET_ASKED", gettext_noop("The customer asked for a password, code or number.")
)
MODEL_REFUSED = Wording("MODEL_REFUSED", gettext_noop("The model declined to answer."))
TOO_MANY_STEPS = Wording(
    "TOO_MANY_STEPS", gettext_noop("The assistant ran out of steps. Try a simpler request.")
)
NOT_LOOKED_UP = Wording(
    "NOT_LOOKED_UP", gettext_noop("%s was not looked up, or can no longer be changed.")
)
BUDGET_SPENT = Wording("BUDGET_SPENT", gettext_noop("Today's model budget is spent."))
INTERRUPTED = Wording(
    "INTERRUPTED", gettext_noop("Drafting was interrupted each time it was tried.")
)
SENDER_LIMIT = Wording(
    "SENDER_LIMIT",
    gettext_noop("This customer's messages have used their share of today's drafts."),
)
CONTEXT_OVERFLOW = Wording(
    "CONTEXT_OVERFLOW", gettext_noop("The ticket is too long for the model's context.")
)
PROMPT_CUT = Wording(
    "PROMPT_CUT",
    gettext_noop(
        "The server cut the prompt to %d tokens, so the model never saw its rules. "
        "Raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH)."
    ),
)
NO_PASSAGE_CITED = Wording(
    "NO_PASSAGE_CITED", gettext_noop("An answer from policy must cite its passage.")
)
NO_ORDER_CITED = Wording(
    "NO_ORDER_CITED", gettext_noop("An answer from the order must cite one of this customer's.")
)
ACTION_WITHOUT_POLICY = Wording(
    "ACTION_WITHOUT_POLICY", gettext_noop("No passage is cited that allows the action.")
)
NO_REPLY_NEEDED = Wording("NO_REPLY_NEEDED", gettext_noop("The message asks nothing of support."))
EARLIER_UNANSWERED = Wording(
    "EARLIER_UNANSWERED",
    gettext_noop("The newest message asks nothing, but the one before it has had no reply here."),
)
