"""Who reads and edits which document. One that is not restricted is for every team."""

from django.db.models import Q, QuerySet
from guardian.shortcuts import get_objects_for_user

from accounts.access import Perm, teams_with
from accounts.models import User
from audit.trail import denied
from core.errors import Forbidden, NotFound
from knowledge.models import Document, GroupGrant, Version


def for_teams(team_ids: list[int]) -> Q:
    """Guardian answers for one group object at a time, which would cost a query for each team."""
    grants = GroupGrant.objects.filter(group__team__pk__in=team_ids)
    return Q(restricted=False) | Q(pk__in=grants.values("content_object"))


def for_user(user: User, perm: str = Perm.VIEW_KNOWLEDGE) -> Q:
    if perm not in user.grants:
        return Q(pk__in=[])
    if user.is_superuser:
        return Q()
    # Not through their groups: a team counts only where the user holds `perm` in it.
    shared = get_objects_for_user(
        user, "view_document", Document, use_groups=False, accept_global_perms=False
    )
    return for_teams(teams_with(user, perm)) | Q(pk__in=shared.values("pk"))


def visible_documents(user: User) -> QuerySet[Document]:
    return Document.objects.filter(for_user(user))


def may_edit(user: User, document: Document) -> bool:
    if not document.restricted:
        return Perm.EDIT_KNOWLEDGE in user.grants
    return Document.objects.filter(for_user(user, Perm.EDIT_KNOWLEDGE), pk=document.pk).exists()


def access_document(user: User, slug: str, *, edit: bool = False, lock: bool = False) -> Document:
    documents = visible_documents(user)
    if lock:
        documents = documents.select_for_update(no_key=True)
    document = None if "\x00" in slug else documents.filter(slug=slug).first()
    if document is None:
        raise denied(NotFound(), actor=user, perm=Perm.VIEW_KNOWLEDGE)
    if edit and not may_edit(user, document):
        raise denied(Forbidden(), actor=user, target=document, perm=Perm.EDIT_KNOWLEDGE)
    return document


def access_version(user: User, slug: str, number: int) -> Version:
    return numbered_version(access_document(user, slug), number)


def numbered_version(document: Document, number: int) -> Version:
    version = document.versions.filter(number=number).first()
    if version is None:
        raise NotFound
    return version
