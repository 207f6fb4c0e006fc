"""From per-task scores to tables, statistics, figures and the report."""
