"""The agent in VS Code. Built from its documentation and source, and never run."""
