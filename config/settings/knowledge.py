"""The models that search the policies, and where they are kept."""

import os
from pathlib import Path

import environ

_env = environ.Env()
_caches = Path(_env.str("XDG_CACHE_HOME", "") or Path.home() / ".cache")

EMBEDDING_MODEL = _env.str(
    "SIGNOFF_EMBEDDING_MODEL", "ibm-granite/granite-embedding-107m-multilingual"
)
# Empty searches without one.
RERANKER_MODEL = _env.str("SIGNOFF_RERANKER_MODEL", "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1")
MODEL_CACHE = Path(_env.str("SIGNOFF_MODEL_CACHE", "") or _caches / "signoff" / "models")
ENCODER_THREADS = _env.int("SIGNOFF_ENCODER_THREADS", min(os.cpu_count() or 1, 4))
# Added to the evidence that a passage needs. Above 0, "no source" is the answer more often.
RETRIEVAL_STRICTNESS = _env.float("SIGNOFF_RETRIEVAL_STRICTNESS", 0)
# A model is given all the policy that applies to a ticket, if it is no longer than this.
WHOLE_POLICY_BYTES = _env.int("SIGNOFF_WHOLE_POLICY_BYTES", 12_000)

# Ranking's matrices are tiny, and NumPy's spare threads would spin on the cores the models need.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
