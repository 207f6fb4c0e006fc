"""Moirai: a masked encoder that forecasts whole patches in one pass."""
