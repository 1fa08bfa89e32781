"""Notebook 13 on a reader's file."""

import pytest

import mabcs_lib as mabcs
from tests.notebooks.helpers import own_file, printed
from tests.practice.verdicts.helpers import routed_log


@pytest.mark.slow
def test_a_table_without_trials_ends_in_an_answer(tmp_path):
    text = printed("13", again=True, alpha=0.3, **own_file(tmp_path))
    assert text.startswith("Use größer: its mean is 0.71, against a threshold of 0.651. It costs 96.0% less than big")
    assert "A verdict needs trials." in text


@pytest.mark.slow
def test_the_library_the_notebook_and_the_page_all_withhold_on_a_routed_log(tmp_path):
    routed_log().to_csv(tmp_path / "my.csv", index=False)
    (cause,) = mabcs.decide(mabcs.load_instance(tmp_path / "my.csv"), mabcs.SubsidizedBest(0.1)).caveats
    lesson = printed("13", instance=str(tmp_path / "my.csv"), horizon=100, runs=2)
    page = printed("16", instance=str(tmp_path / "my.csv"))
    assert lesson.startswith(f"The verdict is withheld. {cause}")
    assert page.startswith("We cannot tell") and cause in page
