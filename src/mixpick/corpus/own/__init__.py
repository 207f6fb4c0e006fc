"""Reading the series of a user's own file, and cutting windows from them."""
