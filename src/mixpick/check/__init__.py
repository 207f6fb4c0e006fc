"""Checking that a device trains and forecasts correctly, and measuring its speed."""
