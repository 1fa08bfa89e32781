"""An executed notebook as one page with no code. It loads nothing, so it opens offline and can be forwarded."""

import re
from base64 import b64encode
from datetime import date
from html import escape
from pathlib import Path
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from ..prose import unwrapped

NOTEBOOK_LINK = re.compile(r"\[([^\]]*)\]\(\w+\.ipynb[^)]*\)")  # The other notebooks do not travel with the page.
NOT_ON_PAGE = "not-on-page"  # The tag of a cell that is for whoever makes the page, and not for its readers.
HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 1rem/1.5 system-ui, sans-serif; max-width: 50rem; margin: 2rem auto; padding: 0 1rem; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
pre.said { font: inherit; }
p, tbody th { overflow-wrap: anywhere; }
h2 { font-size: 1.25em; }
footer { color: #555; }
img { max-width: 100%; }
div.math { overflow: auto hidden; padding: 0.4rem 0; }
table { display: block; overflow-x: auto; border: 0; border-collapse: collapse; margin: 1rem 0; }
td, th { border: 0; border-bottom: 1px solid #ddd; padding: 0.2rem 0.6rem; text-align: left; }
.dataframe td, .dataframe thead th:not(:first-child) { text-align: right; }
.dataframe { font-size: 0.85em; }
.dataframe tbody th { min-width: 5.5em; font-weight: normal; }
@media screen and (max-width: 30rem) {
  td, th { padding: 0.2rem 0.3rem; }
  img { max-width: calc(100% + 2rem); margin: 0 -1rem; }
}
/* A page that opens with an answer is a report, and prints on one sheet. */
@page { margin: 12mm; }
@media print {
  body:has(.answer) { max-width: none; margin: 0; padding: 0; font-size: 8.5pt; line-height: 1.3; columns: 2; }
  div:has(> .answer) { column-span: all; }
  table { display: table; break-inside: avoid; }
  td, th { padding: 0.1em 0.3em; }
  p, pre, table, h2 { margin: 0.5em 0; }
  h2 { break-after: avoid; }
}
</style>
"""


def write_page(notebook: NotebookNode, path: Path) -> Path:
    """Write the notebook's prose and outputs to `path`."""
    markdown = MarkdownIt().enable("table").use(dollarmath_plugin, double_inline=True, renderer=_mathml)
    heading, _, introduction = notebook.cells[0].source.partition("\n")
    parts = [HEAD, f"<title>{escape(heading.lstrip('# '))}</title>"]
    cells = notebook.cells if introduction else notebook.cells[1:]  # A report opens with its answer, not its title.
    for cell in cells:
        if NOT_ON_PAGE in cell.metadata.get("tags", []):
            continue
        if cell.cell_type == "markdown" and not cell.source.startswith("## Next"):
            parts.append(markdown.render(NOTEBOOK_LINK.sub(r"\1", cell.source)))
        alt_text = cell.metadata.get("mystnb", {}).get("image", {}).get("alt", "")
        for output in cell.get("outputs", []):
            if output.get("name") != "stderr":  # Python's warnings are about the machine, and hold its paths.
                parts.append(_shown(output, alt_text))
    parts.append(f"<footer>Made on {date.today()}.</footer>")
    path.write_text("\n".join(parts), encoding="utf-8")
    return path


def _mathml(latex: str, options: dict[str, Any]) -> str:
    latex = latex.replace("{aligned}", "{align*}")  # The converter knows only this name for it.
    return convert(latex, display="block" if options["display_mode"] else "inline")


def _shown(output: NotebookNode, alt_text: str) -> str:
    data = output.get("data", {})
    for kind in ("image/png", "image/svg+xml"):
        if image := data.get(kind):
            encoded = b64encode(image.encode()).decode() if "svg" in kind else image  # A notebook keeps SVG as text.
            return f'<img alt="{escape(alt_text)}" src="data:{kind};base64,{encoded}">'
    if "text/html" in data:
        return data["text/html"]
    text = data.get("text/plain", output.get("text", ""))
    return f'<pre class="said">{escape(unwrapped(text))}</pre>'
