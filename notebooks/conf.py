"""Sphinx's settings for the book. `make html` builds it from the committed outputs, and runs no notebook."""

import inspect
import re
import shutil
import sys
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

import mabcs_lib
from mabcs_lib.datasets import DATA, NOTEBOOKS
from mabcs_lib.policies import BUILT_IN
from mabcs_lib.prose import unwrapped

sys.path.insert(0, str(Path(__file__).parent))  # For `jupyter_anchor`, which MyST imports by name.

project = html_title = "Bandits with cost subsidy"
author = "The mabcs-lib contributors"
release = mabcs_lib.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx-mathjax-offline"]
exclude_patterns = [".ipynb_checkpoints"]

nb_execution_mode = "off"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
myst_heading_slug_func = "conf.jupyter_anchor"

default_role = "py:obj"  # A name in backticks is a link if the API page has it, and otherwise plain code.
autodoc_default_options = {"members": True}
autodoc_member_order = "bysource"
autodoc_inherit_docstrings = False  # An overridden method is explained once, in its base class.
autodoc_preserve_defaults = True
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented_params"
napoleon_numpy_docstring = False  # A second pass over each docstring would undo `keep_colons`.
napoleon_use_ivar = True
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_theme_options = {
    "use_download_button": True,
    "home_page_in_toc": False,
    # Anything here adds a header with a second search box, and with hidden menu buttons that disable the visible ones.
    "navbar_persistent": [],
}
html_show_copyright = False
html_static_path = ["book.css", "book.js"]
html_css_files = ["book.css"]
html_js_files = [("book.js", {"defer": "defer"})]

DATA_README = "data/README.md"


# The chapters


def jupyter_anchor(heading: str) -> str:
    """The anchor that JupyterLab gives a heading, so that one link serves in both places."""
    return heading.replace(" ", "-")


def retitle_findings(app: Sphinx, tree: nodes.document) -> None:
    """Notebook 00 bears the book's own title, which would make every link to it look like a link home."""
    if app.env.docname == "00_start_here":
        tree.next_node(nodes.title)[:] = [nodes.Text("0. Start here: the findings")]


def fold_solutions(app: Sphinx, tree: nodes.document) -> None:
    """Fold each section called "Solution". It is then no section, and so stays out of the page's contents."""
    for section in list(tree.findall(nodes.section)):
        title, *body = section.children
        if title.astext() == "Solution":
            start = nodes.raw("", '<details class="solution"><summary>Show the solution</summary>', format="html")
            end = nodes.raw("", "</details>", format="html")
            section.replace_self(nodes.container("", start, *body, end))


def code_cells(part: nodes.Element) -> list[nodes.container]:
    return [cell for cell in part.findall(nodes.container) if cell.get("nb_element") == "cell_code"]


def fold(cell: nodes.container) -> None:
    """Fold a cell's code, as the tag `hide-input` would."""
    cell.attributes.update(hide_mode="input", prompt_show="Show the code", prompt_hide="Hide the code")


def fold_code(app: Sphinx, tree: nodes.document) -> None:
    """Notebook 16 is read for its answer, so fold all of its code."""
    if app.env.docname == "16_can_i_switch":
        for cell in code_cells(tree):
            fold(cell)


def places_of_findings() -> set[tuple[str, str]]:
    """The chapter and the anchor of each place that a finding of notebook 00 links to."""
    start_here = (NOTEBOOKS / "00_start_here.ipynb").read_text(encoding="utf-8")
    findings = start_here.partition("## Findings")[2].partition("## Which policy")[0]
    return set(re.findall(r"(\w+)\.ipynb#([\w-]+)", findings))


def fold_code_of_findings(app: Sphinx, tree: nodes.document) -> None:
    """Fold the code that prints a finding. On a phone it would fill the screen where the finding's link lands."""
    places = places_of_findings()
    for section in tree.findall(nodes.section):
        heading = section.next_node(nodes.title).astext()
        if (app.env.docname, jupyter_anchor(heading)) in places:
            fold(code_cells(section)[0])


def unwrap_sentences(app: Sphinx, tree: nodes.document) -> None:
    """Undo the line breaks of `say`, so that a conclusion wraps to the screen."""
    for block in tree.findall(nodes.literal_block):
        if "stream" in block["classes"]:
            block.rawsource = unwrapped(block.astext())
            block[:] = [nodes.Text(block.rawsource)]


# The data page


def read_data_page(app: Sphinx, page: str, source: list[str]) -> None:
    """data/README.md is the text of the data page, so links to that file become links within the book."""
    if page == "data":
        source[0] = (DATA / "README.md").read_text(encoding="utf-8")
    else:
        source[0] = source[0].replace(f"](../{DATA_README}", "](data.md")


def link_data_page(app: Sphinx, tree: nodes.document, page: str) -> None:
    """Make a link of each mention of data/README.md in prose, unless it is one already."""

    def link(words: nodes.Node) -> nodes.reference:
        return nodes.reference("", "", words, refuri="data.html", internal=True)

    for text in list(tree.findall(nodes.Text)):
        if DATA_README not in text or not is_unlinked_prose(text):
            continue
        if isinstance(text.parent, nodes.literal):
            text.parent.replace_self(link(text.parent.deepcopy()))
        else:
            pieces = [nodes.Text(piece) for piece in re.split(f"({re.escape(DATA_README)})", text)]
            text.parent.replace(text, [link(piece) if piece == DATA_README else piece for piece in pieces])


def is_unlinked_prose(node: nodes.Node) -> bool:
    """Whether a node is outside every link, block of code and piece of raw HTML."""
    if isinstance(node, nodes.reference | nodes.FixedTextElement):
        return False
    return node.parent is None or is_unlinked_prose(node.parent)


def offer_data_page(app: Sphinx, error: Exception | None) -> None:
    """The page's download is a copy of its source, which only holds the place."""
    if error is None:
        shutil.copyfile(DATA / "README.md", app.outdir / "_sources" / "data.md")


# The API page


def skip_member(app: Sphinx, owner: str, name: str, member: object, skip: bool, options: object) -> bool | None:
    """Leave out what is listed under `mabcs_lib` already, and the stock text of a named tuple's fields."""
    if owner == "module":
        in_submodule = app.env.temp_data["autodoc:module"] != "mabcs_lib"
        return True if in_submodule and getattr(mabcs_lib, name, None) is member else None
    return True if str(member.__doc__).startswith("Alias for field number") else None


def keep_colons(app: Sphinx, kind: str, name: str, member: object, options: object, lines: list[str]) -> None:
    """Napoleon takes whatever precedes a colon, in a result's or a property's first line, for a type. Types come from
    annotations here, so give it an empty one."""
    for number, line in enumerate(lines):
        opens_result = number > 0 and lines[number - 1] == "Returns:"
        opens_property = number == 0 and kind in ("property", "attribute", "data")
        if ":" in line and (opens_result or opens_property):
            lines[number] = re.sub(r"^ *", r"\g<0>: ", line)


def describe_policy(app: Sphinx, kind: str, name: str, member: object, options: object, lines: list[str]) -> None:
    """Add to a built-in policy's text its name, what it takes and needs, and its options with their defaults."""
    if kind != "class" or member not in BUILT_IN.values():
        return
    variants = [f"`~mabcs_lib.{variant.__name__}`" for variant in member.variants]
    _, *parameters = inspect.signature(member.start).parameters.values()  # The first is `self`.
    defaults = [f"``{parameter.name}={parameter.default!r}``" for parameter in parameters]
    lines += [
        "",
        f':Name: ``"{member.name}"``',
        f":Variants: {', '.join(variants)}",
        f":Gaussian arms: {'accepted' if member.allows_gaussian else 'refused'}",
        f":Horizon: {'needed' if member.needs_horizon else 'not needed'}",
        f":Options: {', '.join(defaults) or 'none'}",
        "",
    ]


def link_classes(app: Sphinx, tree: nodes.document) -> None:
    """Look for a class that is named in backticks in every module, and not only in the one that mentions it."""
    for reference in tree.findall(addnodes.pending_xref):
        if reference["reftype"] == "obj" and reference["reftarget"][:1].isupper():
            reference["refspecific"] = True


# Search


class SearchWithNames(SearchEnglish):
    """Index a name such as CS-TS as one word, beside its parts. book.js keeps it whole in a query."""

    def split(self, input: str) -> list[str]:
        return super().split(input) + re.findall(r"\b[A-Za-z]{2}(?:-[A-Za-z]+)+", input)


def setup(app: Sphinx) -> None:
    early = 400  # Sphinx collects titles and each page's contents at 500, and Napoleon reads docstrings then.
    app.connect("doctree-read", retitle_findings, early)
    app.connect("doctree-read", fold_solutions, early)
    app.connect("doctree-read", fold_code)
    app.connect("doctree-read", fold_code_of_findings)
    app.connect("doctree-read", unwrap_sentences)
    app.connect("source-read", read_data_page)
    app.connect("doctree-resolved", link_data_page)
    app.connect("build-finished", offer_data_page)
    app.connect("autodoc-skip-member", skip_member)
    app.connect("autodoc-process-docstring", keep_colons, early)
    app.connect("autodoc-process-docstring", describe_policy)
    app.connect("doctree-read", link_classes)
    app.add_search_language(SearchWithNames)
