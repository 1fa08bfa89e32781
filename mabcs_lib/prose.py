"""Printed paragraphs, in lines of one width."""

import re
import textwrap

LINE_WIDTH = 110


def wrapped(text: str) -> str:
    """A paragraph in lines of one width, whatever line breaks it had."""
    return textwrap.fill(" ".join(text.split()), LINE_WIDTH, break_on_hyphens=False)


def unwrapped(printed: str) -> str:
    """Printed text without the line breaks that `say` put in, so that it can wrap to a screen."""

    def soft_break(found: re.Match[str]) -> str:
        line, next_word = found.groups()
        return f"{line} " if len(f"{line} {next_word}") > LINE_WIDTH else f"{line}\n"

    return re.sub(r"(.+)\n(?=(\S+))", soft_break, printed)
