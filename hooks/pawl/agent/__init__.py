"""The guard inside coding agents: the same engine, before a write and at the finish."""
