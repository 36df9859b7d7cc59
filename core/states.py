from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from django.db import models
from django.utils.translation import gettext as _

from core.database.prepared import update_one
from core.errors import Conflict


@dataclass(frozen=True)
class Machine:
    """A table of states, each with the states that may follow it."""

    edges: Mapping[Any, Collection[Any]]

    def allows(self, source: str, target: str) -> bool:
        return target in self.edges.get(source, ())

    def check(self, source: str, target: str) -> None:
        if not self.allows(source, target):
            detail = _("This is %(source)s, so it cannot become %(target)s.")
            raise Conflict("ILLEGAL_TRANSITION", detail % {"source": source, "target": target})


class Stateful(models.Model):
    """A row whose `status` changes only along its machine's edges, through `audit.trail.move`."""

    machine: ClassVar[Machine]
    status: Any

    class Meta:
        abstract = True

    def unchanged(self) -> dict[str, Any]:
        """What the stored row must still hold for this copy of it to be allowed to write."""
        return {"pk": self.pk, "status": self.status}

    def write(self, **fields: Any) -> None:
        """Update the row, unless somebody else has moved it since it was read.

        A row that is not stored yet only takes the values, to be inserted with them.
        """
        if not (self._state.adding or update_one(type(self), self.unchanged(), fields)):
            raise Conflict("CHANGED_MEANWHILE", _("Somebody else changed this a moment ago."))
        for name, value in fields.items():
            setattr(self, name, value)
