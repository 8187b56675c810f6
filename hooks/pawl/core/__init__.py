"""The check API, and everything that runs a check. It is handed the registry of checks."""
