"""Measurements of the running product. See docs/performance.md."""
