"""Exceptions that someone recorded with a reason, in a comment or in the settings."""
