"""The one error that users are meant to see."""


class Refusal(Exception):
    """Bad usage, input or surroundings. The message names the cause and the fix; commands exit 2 with it."""
