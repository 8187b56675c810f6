"""The guard inside coding agents: the same engine, before a write and at the finish.

`payload` and `dialects` read an event, and `guard` hands it to `before_write` or `finish`. A
`session` keeps the `start` and the `rules` that the `judge` goes by, and `feedback` words the
answer. `install` adds the hooks to the settings of the `agents`.
"""
