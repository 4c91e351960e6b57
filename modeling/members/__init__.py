"""The ensemble's members as plain arrays. Each maps columns to log-odds."""
