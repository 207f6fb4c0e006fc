"""The forecasting models, behind one protocol."""
