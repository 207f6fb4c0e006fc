"""Forecasts of a user's series: their dates, their file and their plot."""
