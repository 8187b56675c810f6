"""What a run compares, and which files its caller asked about.

`resolve` builds a `scope` from flags and the environment. Its selection comes from `named` paths,
or from a `runner` and its `runner_config`. In an audit, a ratchet gets a `ratchet_base`.
"""
