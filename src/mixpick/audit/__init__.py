"""What can be said of a user's series without training: coverage, duplicates and overlap."""
