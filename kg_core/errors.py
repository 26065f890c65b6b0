"""The one kind of error that is shown to users without a traceback."""


class UserError(ValueError):
    """Something that the user can put right; the message names the cause."""
