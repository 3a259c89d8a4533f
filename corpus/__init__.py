"""Cheats and honest turns on small projects, played through the hook. See README.md."""
