from datetime import datetime
from uuid import UUID

from uuid_utils.compat import uuid7


def new_id() -> UUID:
    """An unguessable id that sorts by time, so that indexes grow at one end."""
    return uuid7()


def first_id_at(moment: datetime) -> UUID:
    """Sorts before every id that was made at or after this millisecond."""
    return UUID(int=max(int(moment.timestamp() * 1000), 0) << 80)


def id_at(moment: datetime, bits: int) -> UUID:
    """An id for something of the past, which sorts where one made then would."""
    free = bits & (2**80 - 1) & ~(0xF << 76 | 0b11 << 62)
    return UUID(int=first_id_at(moment).int | free | 7 << 76 | 0b10 << 62)


def millisecond_of(made: UUID) -> int:
    return made.int >> 80
