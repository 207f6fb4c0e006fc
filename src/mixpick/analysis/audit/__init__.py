"""What `mixpick audit` measures: coverage and repeats of a user's series."""
