import re
import subprocess
import sys
import warnings

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.helpers import ROOT, THREE_ARMS
from tests.plots.helpers import NEAR_BEST


@pytest.fixture
def show(tmp_path):
    with plt.rc_context(), pd.option_context("display.float_format", None), warnings.catch_warnings(action="ignore"):
        yield plots.start(tmp_path)


def test_show_saves_the_table_to_six_digits_beside_the_figure(show, tmp_path):
    show(plots.arms(mabcs.Instance([1 / 3], [2], "a"), NEAR_BEST), "arms")
    show(plt.figure(), "mine", pd.DataFrame({"x": [1e6 / 7]}))
    assert (tmp_path / "arms.csv").read_text() == "arm,mean,cost,standing,threshold\na,0.333333,2,optimal,0.266667\n"
    assert (tmp_path / "mine.csv").read_text() == "x\n142857\n"


def test_a_table_shows_enough_digits_to_tell_a_mean_from_one():
    with pd.option_context("display.float_format", plots.showing._rounded):
        assert pd.Series([0.9995, 0.9999, 1, 0.12345]).to_string(index=False).split() == [
            "0.9995",
            "0.9999",
            "1",
            "0.123",
        ]


def test_show_saves_the_table_that_it_is_given_with_the_names_of_its_rows(show, tmp_path):
    result = mabcs.simulate(THREE_ARMS, NEAR_BEST, ["pe-cs", "cs-ts"], 100, runs=2)
    tables = {
        "policy,cost_regret": result.summary(),
        "policy,total_regret\npe-cs": result.summary()["total_regret"],
        "policy,run,cost_regret": result.final.set_index(["policy", "run"]),
        ",x\npe-cs,1": pd.DataFrame({"x": {"pe-cs": 1}}),
        "t,x\n100,1": pd.DataFrame({"x": {100: 1}}).rename_axis("t"),
        "policy,run": result.final[1::2],
    }
    for start, table in tables.items():
        figure = plt.figure(figsize=(1, 1))
        figure.table = result.pulls
        show(figure, "mine", table)
        assert (tmp_path / "mine.csv").read_text().startswith(start)


def test_a_readers_own_figure_is_saved_with_no_type_3_font(show, tmp_path):
    figure = plt.figure()
    figure.suptitle("α")
    figure.savefig(tmp_path / "mine.eps")
    assert re.findall(rb"/FontType (\d+)", (tmp_path / "mine.eps").read_bytes())[:1] == [b"42"]


@pytest.mark.parametrize(("figure_dir", "made"), [(0, ["0"]), ("0.10", ["0.10"]), (None, []), ("", []), (False, [])])
def test_a_folders_name_may_arrive_as_a_number(figure_dir, made, show, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plots.start(figure_dir)(plt.figure(figsize=(1, 1)), "mine")
    assert list(tmp_path.rglob("*.png")) == [tmp_path / folder / "mine.png" for folder in made]


@pytest.mark.slow
def test_nbval_passes_where_jupyter_is_set_to_show_svg(tmp_path, monkeypatch):
    profile = tmp_path / "profile_default"
    profile.mkdir()
    (profile / "ipython_kernel_config.py").write_text("c.InlineBackend.figure_formats = {'svg'}")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    (notebook,) = ROOT.glob("notebooks/01_*.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-p", "no:cacheprovider", notebook]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_a_folder_whose_name_papermill_may_have_changed_is_refused():
    with pytest.raises(ValueError, match="use -r"):
        plots.start(0.10)
