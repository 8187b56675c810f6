"""Read-only trees of paths and bytes, and the one place that speaks to git.

`snapshot` is the interface, and `trees` has the three that `git` provides. `export` writes one to
disk, `links` lists what one leaves out, and `sources` keeps the text that reports quote.
"""
