"""Readers for the kinds of text that several checks share."""
