"""Finding, validating and describing the settings.

`load` finds the file, and holds each table to the `schema` that its check declares.
"""
