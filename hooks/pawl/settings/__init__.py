"""Finding, validating and describing the settings."""
