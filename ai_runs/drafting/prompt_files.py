"""Prompts are files named for their version. A changed prompt gets a new name."""

from pathlib import Path

from django.conf import settings

from ai_runs import reasons
from ai_runs.drafting.schema import FirstSuggestion, Suggestion
from ai_runs.providers.base import ProviderError

SHIPPED = Path(__file__).with_name("prompts")
# A prompt that starts with this describes the short answer. Any other describes the first shape.
SHORT_ANSWER = "---\nanswer: 2\n---\n"


def prompt_files() -> dict[str, Path]:
    """Each version's file. An operator's folder adds versions but cannot redefine ours."""
    folders = [Path(settings.PROMPT_FOLDER), SHIPPED] if settings.PROMPT_FOLDER else [SHIPPED]
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.md"))}


def load_prompt(version: str) -> str:
    return _text(version).removeprefix(SHORT_ANSWER)


def shape_for(version: str) -> type[Suggestion]:
    return Suggestion if _text(version).startswith(SHORT_ANSWER) else FirstSuggestion


def _text(version: str) -> str:
    try:
        return prompt_files()[version].read_text(encoding="utf-8-sig")
    except (KeyError, OSError, UnicodeError):
        raise ProviderError(reasons.NO_SUCH_PROMPT(version)) from None
