"""Plumbing that knows nothing of checks: caching, workers and file edits."""
