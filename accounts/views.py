from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from accounts import invitations

_NEW_PASSWORD = forms.PasswordInput({"autocomplete": "new-password"})


class PasswordForm(forms.Form):
    password = forms.CharField(
        label=_("New password"),
        strip=False,
        validators=[validate_password],
        widget=_NEW_PASSWORD,
        help_text=_("At least 10 characters."),
    )
    again = forms.CharField(label=_("The same again"), strip=False, widget=_NEW_PASSWORD)

    def clean_again(self) -> str:
        if self.cleaned_data["again"] != self.data.get("password"):
            raise forms.ValidationError(_("The two passwords differ."))
        return str(self.cleaned_data["again"])


@login_not_required
@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
def accept_invitation(request: HttpRequest) -> HttpResponse:
    key = request.GET.get("key", "")
    invited, form = invitations.invited_user(key), PasswordForm(request.POST or None)
    if invited and form.is_valid():
        invitations.accept_invitation(key=key, password=form.cleaned_data["password"])
        messages.success(request, _("Your password is set. Sign in with it."))
        return redirect("account_login")
    status = 410 if invited is None else 400 if form.errors else 200
    context = {"invited": invited, "form": form}
    return render(request, "account/invitation.html", context, status=status)
