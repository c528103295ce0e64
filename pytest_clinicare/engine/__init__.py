"""Selects cases, runs one attempt within its limits, and regrades or replays a run. None of it needs pytest."""
