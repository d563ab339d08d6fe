"""The one exception that is shown to people as it is."""


class UserError(Exception):
    """A wrong call, file or setting. The message names the cause and, where it can, the remedy."""
