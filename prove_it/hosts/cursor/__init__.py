"""Cursor. Built from its documentation, and never run."""
