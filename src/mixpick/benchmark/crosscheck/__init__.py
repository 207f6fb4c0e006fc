"""Scoring runs again with the upstream libraries, as a check on mixpick's own code."""
