"""The one error that users meet."""


class PlaygroundError(Exception):
    """Something a user can get wrong. The message names the cause and the remedy."""
