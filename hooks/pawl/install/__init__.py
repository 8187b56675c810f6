"""Adds pawl's hooks to a repository's pre-commit configuration.

`config` edits the file, `origin` says which repository to name in it, and `git_hook` tells whether
git will run it.
"""
