"""Django's database sessions, stored under a hash of the cookie and tied to their user."""

from datetime import datetime
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends import db
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Session
from accounts.tokens import digest
from core.database.prepared import prepared


@prepared
def _live(key: str, now: datetime) -> QuerySet[Session, tuple[str]]:
    return Session.objects.filter(pk=key, expire_date__gt=now).values_list("session_data")


class SessionStore(db.SessionStore):
    _session_key: str | None

    @classmethod
    def get_model_class(cls) -> type[Session]:
        return Session

    def load(self) -> dict[str, Any]:
        for (data,) in _live(digest(self.session_key or ""), timezone.now()):
            return self.decode(data)
        self._session_key = None
        return {}

    def exists(self, session_key: str) -> bool:
        return super().exists(digest(session_key))

    def create_model_instance(self, data: dict[str, Any]) -> Session:
        return Session(
            session_key=digest(self._get_or_create_session_key()),  # type: ignore[attr-defined]
            session_data=self.encode(data),
            expire_date=self.get_expiry_date(),
            user_id=data.get(SESSION_KEY),
        )

    def delete(self, session_key: str | None = None) -> None:
        if key := session_key or self.session_key:
            super().delete(digest(key))
