"""A worker has no reader, so it stores its explanations in English. This translates them later."""

import re
from functools import cache
from pathlib import Path

from django.conf import settings
from django.utils.translation import get_language, gettext, to_locale

MAX_TEXT_CHARS = 500
# A message with fewer words of its own, such as "%s ago", would match other sentences.
FEWEST_OWN_CHARACTERS = 12
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?[sd]")


def translate_stored(text: str) -> str:
    """The catalogue's message that `text` was made from, with the same values; else `text`."""
    if not text or len(text) > MAX_TEXT_CHARS:
        return text
    if (whole := gettext(text)) != text:
        return whole
    for pattern, message in _messages_with_values(get_language() or "en"):
        if match := pattern.fullmatch(text):
            values = dict(zip(_PLACEHOLDER.findall(message), match.groups(), strict=True))
            return _filled(gettext(message), values)
    return text


def _filled(message: str, values: dict[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda place: values[place[1] or ""], message)


@cache
def _messages_with_values(language: str) -> list[tuple[re.Pattern[str], str]]:
    file = Path(settings.LOCALE_PATHS[0], to_locale(language), "LC_MESSAGES/django.mo")
    if not file.exists():
        return []
    from babel.messages.mofile import read_mo

    with file.open("rb") as compiled:
        messages = [entry.id for entry in read_mo(compiled) if isinstance(entry.id, str)]
    found = []
    for message in sorted(messages, key=len, reverse=True):
        own = _PLACEHOLDER.split(message)[::2]
        if len(own) > 1 and len("".join(own)) >= FEWEST_OWN_CHARACTERS:
            found.append((re.compile("(.+?)".join(map(re.escape, own))), message))
    return found
