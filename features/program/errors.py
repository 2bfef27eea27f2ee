"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message is one sentence that names the file, the cause and the mend.

    Examples
    --------
    >>> from misstep.pipelines import InputError, load
    >>> try:
    ...     load("missing.joblib")
    ... except InputError as error:
    ...     print(error)
    There is no model file missing.joblib; make one with `misstep train`, or name starter or defects.
    """
