"""The narrow question put to a model: what did the agent mean?"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from ai_runs.assistant.models import Kind, Turn
from ai_runs.drafting.calls import Calls, Refused
from ai_runs.drafting.schema import Shape, Unreadable
from core.text.masking import mask

SECONDS = 15
PROMPT = Path(__file__).with_name("prompts") / "classifier-v1.md"

Intent = Literal["SUBMIT", "PREVIEW_AGAIN", "CHANGE", "OTHER"]


class Reading(Shape):
    intent: Intent
    certain: Annotated[bool, Field(strict=True)]


def classify(calls: Calls, text: str, previous: Turn | None) -> Intent:
    """Doubt and nonsense mean PREVIEW_AGAIN. A model that is down raises ProviderError."""
    last = previous.reply if previous else ""
    if previous and previous.kind == Kind.PREVIEW:
        # A draft may echo the customer, whose words must have no say here.
        last = "[The preview was shown, with the question whether to send it.]"
    given = {"assistant_last_message": mask(last), "agent_message": mask(text)}
    try:
        reading = calls.ask(PROMPT.read_text(encoding="utf-8"), given, Reading)
    except (Refused, Unreadable):
        return "PREVIEW_AGAIN"
    return reading.intent if reading.certain else "PREVIEW_AGAIN"
