"""Real parsers for code, shell scripts and settings. Nothing here knows of diffs or of rules."""
