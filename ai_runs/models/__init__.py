from ai_runs.models.controls import AutoSend, ModelRoute, ModelSpend, ProviderPause
from ai_runs.models.runs import AIRun, Confirmation, Decision, DraftOpening, RunStatus

__all__ = [
    "AIRun",
    "AutoSend",
    "Confirmation",
    "Decision",
    "DraftOpening",
    "ModelRoute",
    "ModelSpend",
    "ProviderPause",
    "RunStatus",
]
