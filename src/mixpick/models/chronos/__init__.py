"""Chronos: a T5 that forecasts quantised values, one token at a time."""
