"""Rules that read the source."""
