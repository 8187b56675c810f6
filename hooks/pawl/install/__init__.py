"""Adds pawl's hooks to a repository's pre-commit configuration."""
