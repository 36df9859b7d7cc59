"""Changing who may read a document. `knowledge.access` applies the result."""

from collections.abc import Collection
from typing import Any

from django.utils.translation import gettext as _
from guardian.shortcuts import assign_perm, get_groups_with_perms, get_users_with_perms, remove_perm

from accounts.models import Team, User
from audit.trail import record, service
from core.errors import Invalid
from knowledge.access import access_document, may_edit
from knowledge.lifecycle import lock_versions
from knowledge.models import Document


@service
def set_readers(
    *, actor: User, slug: str, teams: Collection[Team] = (), users: Collection[User] = ()
) -> Document:
    """Restrict the document to these teams and people. With neither, it is for every team."""
    document = access_document(actor, slug, edit=True, lock=True)
    grant_to(actor, document, teams, users)
    return document


def readers_of(document: Document) -> tuple[list[Team], list[User]]:
    if not document.restricted:
        return [], []
    groups: Any = get_groups_with_perms(document)
    people: Any = get_users_with_perms(document, with_group_users=False)
    return list(Team.objects.filter(group__in=groups)), list(people)


def grant_to(
    actor: User, document: Document, teams: Collection[Team], users: Collection[User]
) -> None:
    restricted = bool(teams or users)
    old_teams, old_users = readers_of(document)
    if (document.restricted, set(old_teams), set(old_users)) == (restricted, {*teams}, {*users}):
        return
    # Waits for whoever is relying on a version right now.
    lock_versions([document.pk])
    document.restricted = restricted
    document.save(update_fields=["restricted"])
    for grantee in [*(team.group for team in old_teams), *old_users]:
        remove_perm("view_document", grantee, document)
    for grantee in [*(team.group for team in teams), *users]:
        assign_perm("view_document", grantee, document)
    if not may_edit(actor, document):
        detail = _("Include yourself or a team that you edit for, or you would be locked out.")
        raise Invalid("LOCKED_OUT", detail, field="teams")
    ids: dict[str, Any] = {"team_ids": [t.pk for t in teams], "user_ids": [u.pk for u in users]}
    record("document.readers_set", actor=actor, target=document, **ids)
