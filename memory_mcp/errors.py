"""The one error that users are meant to read."""


class RefusalError(Exception):
    """A call that cannot be carried out. The message names the cause and the next step."""
