"""Read-only trees of paths and bytes, and the one place that speaks to git."""
