import re

import nbformat

from mabcs_lib.notebook import page
from tests.helpers import ROOT
from tests.notebooks.helpers import words_of

(REPORT,) = ROOT.glob("notebooks/16_*.ipynb")


def test_the_committed_report_is_short_and_undated_and_every_notebook_makes_a_page(tmp_path):
    for path in ROOT.glob("notebooks/*.ipynb"):
        written = page.write_page(nbformat.read(path, 4), tmp_path / f"{path.stem}.html")
        assert not re.findall(r"\\[a-z]{3,}|\.ipynb[)#]", re.sub(r"\\begin\{tabular.*", "", words_of(written))), (
            path.name
        )
    text = words_of(tmp_path / f"{REPORT.stem}.html")
    assert text.startswith("This is an example") and len(text.split()) < 600
    assert "python -m" not in text and "python -m mabcs_lib 16" in nbformat.read(REPORT, 4).cells[1].source
    assert "Made on" in text and "Made on" not in REPORT.read_text(encoding="utf-8")
    assert "<mtable" in (tmp_path / "07_upper_bounds.html").read_text(encoding="utf-8")
