"""The one kind of error that a user can put right."""


class InputError(Exception):
    """A mistake in a user's file, option or setting. The message gives the cause and the remedy."""
