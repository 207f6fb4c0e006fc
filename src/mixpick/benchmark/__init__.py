"""Benchmarks: their tasks, the baseline, and the scores of a model."""
