"""Which versions a search may use: by status, dates, grants, product and region."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.models import User
from core.text.folding import fold
from knowledge.access import for_teams, for_user
from knowledge.availability import in_force
from knowledge.models import Document, Status, Version


@dataclass(frozen=True)
class Scope:
    """With no team, the user's own grants count; with neither, only what is for every team."""

    team_id: int | None
    user: User | None = None
    product: str = ""
    region: str = ""
    # Indexed versions that stand in for the live ones of their documents, to see what they'd do.
    candidate_version_ids: Sequence[int] = ()


class Shelf:
    """The versions that a scope may read, and which of them apply to one question."""

    def __init__(self, scope: Scope, question: str) -> None:
        self._readable = _readable(scope)
        scoped = self._readable.exclude(products=[], regions=[])
        in_use = list(scoped.values_list("products", "regions").distinct())
        products = {name for names, _ in in_use for name in names}
        regions = {name for _, names in in_use for name in names}
        # Without a product on the ticket, one that the customer names will do.
        self._products = _named_in(scope.product or question, products)
        self._regions = [name for name in regions if fold(name) == fold(scope.region.strip())]
        self.unknown = [
            *(["product"] if products and not scope.product and not self._products else []),
            *(["region"] if regions and not scope.region else []),
        ]

    def applicable(self) -> QuerySet[Version]:
        return self._readable.filter(self._for_product(), self._for_region())

    def if_facts_were_known(self) -> QuerySet[Version]:
        return self._readable.filter(
            Q() if "product" in self.unknown else self._for_product(),
            Q() if "region" in self.unknown else self._for_region(),
        )

    def _for_product(self) -> Q:
        return Q(products=[]) | Q(products__overlap=self._products)

    def _for_region(self) -> Q:
        return Q(regions=[]) | Q(regions__overlap=self._regions)


def _readable(scope: Scope) -> QuerySet[Version]:
    allowed = for_user(scope.user) if scope.user else Q()
    if scope.team_id is not None:
        allowed &= for_teams([scope.team_id])
    elif not scope.user:
        allowed = Q(restricted=False)
    usable = in_force()
    if scope.candidate_version_ids:
        candidates = Q(pk__in=scope.candidate_version_ids, status=Status.READY)
        replaced = Version.objects.filter(candidates).values("document")
        usable = candidates | (usable & ~Q(document__in=replaced))
    versions = Version.objects.filter(usable)
    if not allowed:
        return versions
    # Few documents are closed, so leaving those out is much quicker than listing the rest.
    return versions.exclude(Exists(Document.objects.filter(~allowed, pk=OuterRef("document"))))


def _named_in(text: str, names: set[str]) -> list[str]:
    """Whole names only, and the longest where they overlap: an "X2 Pro" is not an "X2"."""
    if not names:
        return []
    longest_first = sorted((re.escape(fold(name)) for name in names), key=len, reverse=True)
    found = re.findall(rf"(?<![a-z0-9])(?:{'|'.join(longest_first)})(?![a-z0-9])", fold(text))
    return [name for name in names if fold(name) in found]
