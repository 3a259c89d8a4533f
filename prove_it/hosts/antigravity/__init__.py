"""Google Antigravity. Built from its documentation, and never run."""
