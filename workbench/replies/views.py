from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import Team, User
from core.errors import Invalid
from workbench.pages import SignedIn, require_form, show_refusal
from workbench.replies import saved


class ReplyForm(forms.Form):
    title = forms.CharField(label=_("Title"), widget=forms.TextInput({"autofocus": True}))
    body = forms.CharField(
        label=_("Text"),
        widget=forms.Textarea,
        help_text=format_lazy(
            "{} {}",
            _("These are filled in from the ticket and its order:"),
            " ".join(f"{{{name}}}" for name in saved.FIELDS),
        ),
    )
    team = forms.ChoiceField(label=_("Who can use it"), required=False)

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        teams = Team.objects.filter(pk__in=teams_with(user, Perm.SUPERVISE))
        choices = [("", _("Only me")), *teams.values_list("slug", "name")]
        self.fields["team"].choices = choices  # type: ignore[attr-defined]


@require_safe
def saved_replies(request: SignedIn) -> HttpResponse:
    require_anywhere(request.user, Perm.WORK_TICKETS)
    context = {
        "replies": saved.visible_replies(request.user).select_related("team"),
        "supervised": teams_with(request.user, Perm.SUPERVISE),
    }
    return render(request, "replies/list.html", context)


@require_form
def edit_saved_reply(request: SignedIn, reply_id: int | None = None) -> HttpResponse:
    require_anywhere(request.user, Perm.WORK_TICKETS)
    initial = {}
    if reply_id is not None:
        reply = saved.reply_to_change(request.user, reply_id)
        initial = {"title": reply.title, "body": reply.body, "team": reply.team and reply.team.slug}
    form = ReplyForm(request.user, request.POST or None, initial=initial)
    if form.is_valid():
        try:
            saved.save_reply(actor=request.user, reply_id=reply_id, **form.cleaned_data)
        except Invalid as refusal:
            show_refusal(form, refusal)
        else:
            messages.success(request, _("Reply saved."))
            return redirect("saved_replies")
    context = {"form": form, "reply_id": reply_id}
    return render(request, "replies/edit.html", context, status=400 if form.errors else 200)


@require_POST
def delete_saved_reply(request: SignedIn, reply_id: int) -> HttpResponse:
    saved.delete_reply(actor=request.user, reply_id=reply_id)
    messages.success(request, _("Reply deleted."))
    return redirect("saved_replies")
