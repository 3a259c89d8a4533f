"""An Outcome in words: block.py for the agent, warning.py for the person."""
