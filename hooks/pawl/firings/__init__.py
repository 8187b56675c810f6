"""The local log of refusals, and what can be learned from it."""
