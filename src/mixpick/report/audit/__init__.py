"""The page, tables and figures of `mixpick audit`."""
