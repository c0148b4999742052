"""The errors that a user can cause. Each says what to do next."""


class FactmendError(Exception):
    """The root of every error that factmend raises on purpose."""


class InputError(FactmendError):
    """A file, or one row of it, that cannot be taken. `line` is 0 where no line is to blame."""

    def __init__(self, file: str, line: int, cause: str) -> None:
        super().__init__(file, line, cause)
        self.file = file
        self.line = line
        self.cause = cause

    def __str__(self) -> str:
        place = f"{self.file}, line {self.line}" if self.line else self.file
        return f"{place}: {self.cause}" if place else self.cause


class ModelError(FactmendError):
    """A model cannot be loaded or used."""


class StaleWrite(FactmendError):
    """The graph has changed since the version that a write expected."""
