"""An import's counts in words, for the command and the page."""

from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _

from intake.history.records import Why

ADDED = {
    "new": _("New tickets"),
    "open": _("Of them still open"),
    "continued": _("Tickets added to"),
    "messages": _("Messages"),
    "notes": _("Notes"),
    "files": _("Attachments"),
}


def added(counts: Mapping[str, int]) -> list[tuple[object, int]]:
    labels = ADDED | {"known": _("Tickets that were here already")}
    return [(label, counts.get(n, 0)) for n, label in labels.items() if counts.get(n) or n == "new"]


def left_out(counts: Mapping[str, int]) -> list[tuple[object, int]]:
    return [(why.label, counts[why.value]) for why in Why if counts.get(why.value)]
