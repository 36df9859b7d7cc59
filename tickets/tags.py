"""Tags are plain names in one spelling, so that "VIP" and "ｖｉｐ" are the same tag."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

from django.utils.translation import gettext as _

from accounts.models import User
from core.errors import Invalid
from core.inputs import clean_line
from tickets.access import visible_tickets
from tickets.models.tickets import MAX_TAG_CHARS

MAX_TAGS = 30
MAX_OFFERED_TAGS = 100
RECENT_TICKETS = 2000


def split_list(typed: str) -> list[str]:
    """The items of a list as people type one, in English or Chinese."""
    return [each.strip() for each in re.split(r"[,，、;；\n]", typed) if each.strip()]


def clean_tag(name: str, *, field: str = "tags") -> str:
    spelt = unicodedata.normalize("NFKC", name).lower().strip().lstrip("#")
    return clean_line(spelt, field=field, limit=MAX_TAG_CHARS, required=False)


def clean_tags(names: Iterable[str], *, field: str = "tags") -> list[str]:
    tags = {clean_tag(part, field=field) for name in names for part in split_list(name)} - {""}
    if len(tags) > MAX_TAGS:
        raise Invalid("TOO_MANY", _("Use at most %d tags.") % MAX_TAGS, field=field)
    return sorted(tags)


def with_tags(own: Collection[str], more: Iterable[str]) -> list[str]:
    """For rules and merges, which don't fail over a tag: those past the limit are left off."""
    return sorted(list(dict.fromkeys([*own, *more]))[:MAX_TAGS])


def tags_in_use(user: User) -> list[str]:
    """The commonest first, among the newest tickets that the user sees."""
    recent = visible_tickets(user).order_by("-pk").values_list("tags", flat=True)[:RECENT_TICKETS]
    counts = Counter(tag for tags in recent for tag in tags)
    return [tag for tag, _count in counts.most_common(MAX_OFFERED_TAGS)]
