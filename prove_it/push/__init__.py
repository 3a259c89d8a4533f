"""The pre-push gate: git's hook, the commits of a push, and a checkout of each apart from the user's files."""
