"""The study: the validated configuration, and the only thing that knows which runs exist."""
