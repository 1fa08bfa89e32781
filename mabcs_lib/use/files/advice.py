"""Advice to name some columns. The names stay data, as a call and a notebook each spell them their own way."""

from collections.abc import Callable, Mapping

from ...paper.checks import InputError

Columns = Mapping[str, str]  # A label for each role, as in {"arm": "model"}.
Spelling = Callable[[Columns], str]


def as_keywords(columns: Columns) -> str:
    """Columns as a call names them: arm='model', cost='usd'."""
    return ", ".join(f"{role}={label!r}" for role, label in columns.items())


class ColumnError(InputError):
    """A fault that naming some `columns` would mend. Its message is `lead`, and then those names."""

    def __init__(self, lead: str, columns: Columns) -> None:
        super().__init__(lead, columns)
        self.lead = lead
        self.columns = columns

    def __str__(self) -> str:
        return f"{self.lead} {as_keywords(self.columns)}"
