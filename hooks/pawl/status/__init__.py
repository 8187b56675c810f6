"""What `pawl status` shows: the survey of the checks, and what is set up to run them."""
