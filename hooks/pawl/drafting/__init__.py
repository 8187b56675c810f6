"""Drafting troubleshooting rows with a model: the prompt, the review, and what was dropped.

`prompt` asks for a draft, `review` sifts it. `table` shows what is kept; `drops` logs the rest.
"""
