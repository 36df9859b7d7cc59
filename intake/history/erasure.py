from datetime import timedelta

from intake.history.jobs import discard_dry_runs
from intake.history.storing import hold_imports


def before_erasure() -> None:
    """Keep an import from adding to what is being erased, and drop files that wait for one."""
    hold_imports()
    discard_dry_runs(older_than=timedelta())
