"""Drafting troubleshooting rows with a model: the prompt, the review, and what was dropped."""
