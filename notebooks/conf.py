"""Sphinx's settings for the book. `make html` builds it from the committed outputs, and runs no notebook."""

import re
import sys
from pathlib import Path

from docutils import nodes

import mabcs_lib
from mabcs_lib.presentation.helpers import LINE_WIDTH
from mabcs_lib.use.paths import DATA

sys.path.insert(0, str(Path(__file__).parent))  # For `jupyter_anchor`, which MyST imports by name.

project = html_title = "Bandits with cost subsidy"
author, release = "The mabcs-lib contributors", mabcs_lib.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx-mathjax-offline"]
exclude_patterns = [".ipynb_checkpoints"]

nb_execution_mode = "off"
nb_code_prompt_show, nb_code_prompt_hide = "Show the solution", "Hide the solution"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
myst_heading_slug_func = "conf.jupyter_anchor"
default_role = "literal"
autodoc_member_order, autodoc_typehints = "bysource", "none"
autodoc_default_options = {"members": True}

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": True, "home_page_in_toc": False}
html_show_copyright = False
html_static_path, html_css_files = ["book.css"], ["book.css"]


def jupyter_anchor(heading: str) -> str:
    """The anchor that JupyterLab gives a heading, so that one link serves in both places."""
    return heading.replace(" ", "-")


def read_data_page(app: object, page: str, source: list[str]) -> None:
    """data/README.md is the text of the data page. An installed package keeps it in another place."""
    if page == "data":
        source[0] = (DATA / "README.md").read_text(encoding="utf-8")


def unwrap_sentences(app: object, tree: nodes.document) -> None:
    """Undo the line breaks of `say`, so that a conclusion wraps to the screen."""

    def soft_break(found: re.Match[str]) -> str:
        line, word = found.groups()
        return f"{line} " if len(line) + 1 + len(word) > LINE_WIDTH else f"{line}\n"

    for block in tree.findall(nodes.literal_block):
        if "stream" in block["classes"]:
            block.rawsource = re.sub(r"(.+)\n(?=(\S+))", soft_break, block.astext())
            block[:] = [nodes.Text(block.rawsource)]


def setup(app) -> None:
    app.connect("source-read", read_data_page)
    app.connect("doctree-read", unwrap_sentences)
