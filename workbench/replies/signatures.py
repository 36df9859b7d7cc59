from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from accounts.access import Perm, require_anywhere, teams_with
from accounts.models import Team
from core.errors import Conflict, Invalid
from desk.signatures import read_signature, save_signature
from workbench.pages import SignedIn, require_form, show_refusal


class SignatureForm(forms.Form):
    expected_version = forms.IntegerField(required=False, widget=forms.HiddenInput)
    text = forms.CharField(label=_("Signature"), required=False, widget=forms.Textarea({"rows": 4}))
    chinese_text = forms.CharField(
        label=_("For tickets in Chinese (optional)"),
        required=False,
        widget=forms.Textarea({"rows": 4}),
    )


@require_form
def signatures(request: SignedIn) -> HttpResponse:
    user, sections = request.user, []
    require_anywhere(user, Perm.WORK_TICKETS)
    teams = Team.objects.filter(pk__in=teams_with(user, Perm.SUPERVISE))
    for slug, name in [("", _("Your own")), *teams.values_list("slug", "name")]:
        posted = request.POST if request.POST.get("team") == slug else None
        stored = read_signature(actor=user, team=slug)
        initial = vars(stored) | {"expected_version": stored.version}
        form = SignatureForm(posted, initial=initial, auto_id=f"signature-{slug}-%s")
        if form.is_valid():
            try:
                save_signature(actor=user, team=slug, **form.cleaned_data)
            except (Invalid, Conflict) as refusal:
                show_refusal(form, refusal)
            else:
                messages.success(request, _("Signature saved."))
                return redirect("signatures")
        sections.append((slug, name, form))
    status = 400 if request.method == "POST" else 200
    return render(request, "replies/signatures.html", {"sections": sections}, status=status)
