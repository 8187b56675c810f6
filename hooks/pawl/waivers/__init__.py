"""Exceptions that someone recorded with a reason, in a comment or in the settings.

`lookup` says which one covers a finding. It loads `comments` only for a file that may hold one.
"""
