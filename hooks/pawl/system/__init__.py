"""Plumbing that knows nothing of checks: a cache, workers, file edits, logs and processes."""
