"""Where a team's own eval cases are, and how to sign in to the demo. See docs/evals.md."""

import environ

_env = environ.Env()

EVAL_SUITE = _env.str("SIGNOFF_EVAL_SUITE", "")
DEMO_PASSWORD = _env.str("SIGNOFF_DEMO_PASSWORD", "")
