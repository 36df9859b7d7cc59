from uuid import UUID

from uuid_utils.compat import uuid7


def new_id() -> UUID:
    """An unguessable id that sorts by time, so that indexes grow at one end."""
    return uuid7()
