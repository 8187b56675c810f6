"""The repository, and read-only snapshots of it."""
