"""A failed command's output as one line per error.

process -> store -> clean -> log -> readers -> errors (with project, summary, codes) -> report
"""
