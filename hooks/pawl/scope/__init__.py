"""What a run compares, and which files its caller asked about."""
