"""Results under keys that come from their recipes, shared by all studies of a project."""
