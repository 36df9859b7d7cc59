from dataclasses import dataclass
from enum import Enum, auto


class Outcome(Enum):
    DONE = auto()
    REFUSED = auto()  # not performed, and trying again would not help
    LATER = auto()  # certainly not performed, and worth another try
    UNSURE = auto()  # it may have been performed
    WAITING = auto()  # the provider has it, and has not completed it yet
    ABSENT = auto()  # a lookup found no trace of it, so far


@dataclass(frozen=True)
class ActionResult:
    outcome: Outcome
    code: str = ""
    reference: str = ""
    retry_after: float = 0
    provider_code: str = ""  # the provider's own reason, as a code
