"""What the views of every area share."""

from django.http import HttpRequest

from accounts.models import User


class SignedIn(HttpRequest):
    """The type of a request that has passed the sign-in check."""

    user: User
