"""Rules that read tests, and their helpers and data."""
