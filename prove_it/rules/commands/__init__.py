"""Rules that read scripts, task files and pipelines."""
