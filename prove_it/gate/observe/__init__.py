"""Gathering what the decision needs about one work tree. tree.py is the way in."""
