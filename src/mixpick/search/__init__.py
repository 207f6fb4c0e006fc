"""Learning a mixture's weights from small proxy runs, without ever seeing a test window."""
