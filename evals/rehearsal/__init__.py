"""Drafting for past tickets with the present policies and model. See docs/rehearsal.md."""
