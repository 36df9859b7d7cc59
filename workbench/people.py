"""The colleagues to whom tickets can be given."""

from collections.abc import Collection, Iterable

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.models import TeamGrant, User
from accounts.roles import Perm
from core.database.prepared import prepared
from core.errors import Invalid
from workbench.pages import whole_number


def workers_in(team_ids: Collection[int]) -> QuerySet[User]:
    grants = TeamGrant.objects.filter(
        content_object_id__in=team_ids, permission__codename=Perm.WORK_TICKETS
    )
    people = User.objects.filter(pk__in=grants.values("user_id"), is_active=True)
    return people.only("name", "email").order_by("name", "email")


def names_of(user_ids: Iterable[int | None]) -> dict[int, str]:
    wanted = list(set(filter(None, user_ids)))
    return {pk: name or email for pk, name, email in _names(wanted)} if wanted else {}


@prepared
def _names(user_ids: list[int]) -> QuerySet[User, tuple[int, str, str]]:
    return User.objects.filter(pk__among=user_ids).values_list("pk", "name", "email")


def chosen_assignee(user: User, choice: str) -> User | None:
    """Read an assignee field: "me", "nobody" or a user's id. The service checks their team."""
    if choice in ("me", "nobody"):
        return user if choice == "me" else None
    found = User.objects.filter(pk=whole_number(choice, field="assignee")).first()
    if found is None:
        raise Invalid("INVALID_ASSIGNEE", _("Choose a colleague."), field="assignee")
    return found
