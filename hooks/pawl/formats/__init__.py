"""Readers for the kinds of text that several checks share.

`text`, `paths` and `globs` are light enough for an idle hook. `syntax` and `patterns` load their
libraries on first use, and `markdown` on import.
"""
