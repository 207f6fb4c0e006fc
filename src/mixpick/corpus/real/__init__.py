"""The real reference: windows sampled from a pool of real data sets."""
