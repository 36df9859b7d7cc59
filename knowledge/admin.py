from copy import copy
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold import widgets
from unfold.admin import TabularInline

from accounts.access import Perm
from accounts.models import Team, User
from accounts.service_admin import ServiceAdmin, actor_of
from knowledge import documents, editing, grants
from knowledge.access import may_edit, visible_documents
from knowledge.models import Document, Version


class DocumentForm(forms.ModelForm):
    title = forms.CharField(
        label=_("Title"), max_length=300, required=False, widget=widgets.UnfoldAdminTextInputWidget
    )
    text = forms.CharField(
        label=_("Text"),
        strip=False,
        widget=widgets.UnfoldAdminTextareaWidget({"rows": 14}),
        help_text=_("A change becomes a new version, with the scope and dates of the last."),
    )
    teams = forms.ModelMultipleChoiceField(
        Team.objects.order_by("name"),
        label=_("Teams"),
        required=False,
        widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget,
        help_text=_("With no team and no person, every team may read it."),
    )
    users = forms.ModelMultipleChoiceField(
        User.objects.people().order_by("email"),
        label=_("People"),
        required=False,
        widget=widgets.UnfoldAdminSelectMultipleWidget,
    )
    reason = forms.CharField(
        label=_("Disable, because"),
        required=False,
        max_length=2000,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text=_("Giving a reason disables every version."),
    )
    expected_number = forms.IntegerField(initial=0, widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            versions = editing.history(self.instance)
            current = editing.current_of(versions)
            teams, users = grants.readers_of(self.instance)
            self.initial.update(title=current.title, text=current.text, teams=teams, users=users)
            self.initial["expected_number"] = versions[0].number

    def clean(self) -> None:
        """The service checks this too, but its refusal would cost the typed text."""
        newest = self.initial.get("expected_number", 0)
        if self.cleaned_data.get("expected_number") != newest:
            self.data = copy(self.data)
            self.data["expected_number"] = newest  # type: ignore[index]
            detail = _("Someone saved version %d meanwhile. Saving again replaces it.")
            raise forms.ValidationError(detail % newest)

    def words_changed(self) -> bool:
        typed = self.cleaned_data["title"], self.cleaned_data["text"].replace("\r\n", "\n")
        return typed != (self.initial.get("title"), self.initial.get("text"))


class VersionInline(TabularInline):
    model = Version
    fields = readonly_fields = ["number", "status", "source_name", "created_by", "created_at"]
    ordering = ["-number"]
    extra = 0

    def get_queryset(self, request: HttpRequest) -> QuerySet[Version]:
        return Version.objects.select_related("document", "created_by").defer("text")

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True  # Whoever reached the document.

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission


@admin.register(Document)
class DocumentAdmin(ServiceAdmin):
    perm = Perm.EDIT_KNOWLEDGE
    form = DocumentForm
    list_display = ["slug", "restricted", "created_at"]
    list_filter = ["restricted"]
    search_fields = ["slug"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Document]:
        return visible_documents(actor_of(request)).order_by("slug")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if obj and not self.has_change_permission(request, obj):
            return ["slug", "restricted"]
        fields = ["slug", "title", "text", "teams", "users", "expected_number"]
        return [*fields, "reason"] if obj else fields

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug"] if obj else []

    def get_inlines(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return [VersionInline] if obj else []

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self._admits(request) and (obj is None or may_edit(actor_of(request), obj))

    def save_model(self, request: HttpRequest, obj: Document, form: Any, change: bool) -> None:
        actor, given = actor_of(request), form.cleaned_data
        if form.words_changed():
            content = {name: given[name] for name in ("title", "text", "expected_number")}
            version = editing.save_document(actor=actor, slug=obj.slug, **content).version
            obj.pk = version.document_id
            if not given.get("reason"):
                transaction.on_commit(
                    lambda: messages.info(request, editing.summary_of(version.document, version))
                )
        if {"teams", "users"} & set(form.changed_data):
            grants.set_readers(
                actor=actor, slug=obj.slug, teams=list(given["teams"]), users=list(given["users"])
            )
        if given.get("reason"):
            documents.disable_document(actor=actor, slug=obj.slug, reason=given["reason"])
