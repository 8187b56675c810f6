"""One module per command, with the work that only it does."""
