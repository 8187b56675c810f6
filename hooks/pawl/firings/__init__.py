"""The local log of refusals, and what can be learned from it.

`log` records each one with its `branch`, and `pawl stats` reads them back.
"""
