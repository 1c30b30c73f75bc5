"""What shardsim raises, and warns of."""


class Error(Exception):
    """Something went wrong, such as a full disk or a worker that was killed. The base of shardsim's exceptions."""


class InputError(Error, ValueError):
    """The scenario, an option or a policy's request has a mistake. The message is the command line's."""


class PolicyError(Error):
    """Stands for a policy's exception in a worker process, if that exception cannot be pickled."""


class Note(UserWarning):
    """What the command line prints as a note, such as that a setting has no effect."""
