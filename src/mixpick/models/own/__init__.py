"""Users' own models, adapted from a small protocol to the one that the loop uses."""
