"""Rules that read the settings of runners, linters and hosts."""
