from datetime import datetime
from uuid import UUID

from uuid_utils.compat import uuid7


def new_id() -> UUID:
    """An unguessable id that sorts by time, so that indexes grow at one end."""
    return uuid7()


def first_id_at(moment: datetime) -> UUID:
    """Sorts before every id that was made at or after this millisecond."""
    return UUID(int=max(int(moment.timestamp() * 1000), 0) << 80)


def millisecond_of(made: UUID) -> int:
    return made.int >> 80
