"""Notebook 16, run by the command line and written as one page."""

import base64
import re
import shlex
from datetime import date
from html import unescape

import numpy as np
import pandas as pd
import pytest

from mabcs_lib.notebook import runner
from tests.helpers import ROOT
from tests.notebooks.helpers import words_of
from tests.practice.report.helpers import TASK, USUAL, log_of

(REPORT,) = ROOT.glob("notebooks/16_*.ipynb")


def write_report(folder, **settings):
    arguments = [str(part) for setting in settings.items() for part in ("-p", *setting)]
    return runner.main(["16", "--html", "--out", str(folder), *arguments]), folder / f"{REPORT.stem}.html"


@pytest.mark.slow
def test_the_command_writes_a_page_that_opens_with_its_answer_and_a_failure_leaves_none(tmp_path):
    names = ["通义千问 🚀", "mini ($0.15)", "current"]
    log = log_of(dict(zip(names, USUAL.values(), strict=True)), kind=np.where(TASK < 400, "<hard>", "usual"))
    log.to_csv(tmp_path / "my.csv", index=False)
    settings = {"reference": "current", "volume": "1,000,000", "points": 3, "category": "kind", "currency": "$"}
    status, written = write_report(tmp_path, instance=tmp_path / "my.csv", **settings)
    text, html = words_of(written), written.read_text(encoding="utf-8")
    assert status == 0 and text.startswith("Yes: switch from current to mini ($0.15).")
    parts = ["save $1,000 a month", names[0], "&lt;hard&gt; 400 5 points", str(date.today())]
    places = [text.index(part) for part in parts]
    assert places == sorted(places) and len(text.split()) < 600
    assert not re.search(rf'(src|href)="(?!data:)|<script|<link|Warning:.*Glyph|import |{tmp_path}', html)
    drawing = base64.b64decode(re.search(r'svg\+xml;base64,([^"]+)', html)[1]).decode()
    assert all(name in drawing for name in names)
    assert write_report(tmp_path, instance="missing.csv")[0] == 1 and not written.exists()


@pytest.mark.slow
def test_six_long_names_fit_a_phone_and_one_sheet_of_paper(browser, tmp_path):
    names = [f"provider/a-long-model-name-with-a-date-2026-01-{place:03}" for place in range(6)]
    rng, task = np.random.default_rng(0), TASK[:600]
    rewards = {name: rng.random(600) < mean for name, mean in zip(names, [0.7] * 4 + [0.8] * 2, strict=True)}
    log = log_of(rewards, category=[f"category number {number % 12}" for number in task])
    log.assign(cost=100 * log["cost"]).drop(7).to_csv(tmp_path / "my.csv", index=False)
    _, written = write_report(tmp_path, instance=tmp_path / "my.csv", reference=names[-1], points=9, currency="$")
    tab = browser.new_page(viewport={"width": 390, "height": 800})
    tab.goto(written.as_uri())
    assert len(names[0]) == 50 and tab.locator("table").count() == 3
    assert tab.evaluate(
        "[...document.querySelectorAll('html, table, p, pre')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert tab.locator("img").evaluate("image => image.width / image.naturalWidth") > 0.7
    sizes = tab.locator("body :is(p, h1, h2, pre)").evaluate_all(
        "all => all.map(e => parseFloat(getComputedStyle(e).fontSize))"
    )
    assert sizes[0] > max(sizes[1:])
    assert len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) == 1
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 703, "height": 1030})  # A4 within its margins.
    assert max(tab.locator("table").evaluate_all("all => all.map(table => table.offsetWidth)")) <= 703 / 2


@pytest.mark.slow
def test_two_hundred_models_fit_one_sheet_whatever_figures_jupyter_is_set_to(browser, tmp_path, monkeypatch):
    profile = tmp_path / "ipython" / "profile_default"
    profile.mkdir(parents=True)
    (profile / "ipython_kernel_config.py").write_text("c.InlineBackend.figure_formats = {'pdf'}")
    monkeypatch.setenv("IPYTHONDIR", str(profile.parent))
    rng = np.random.default_rng(0)
    log = log_of({f"model {number}": rng.random(60) < 0.8 for number in range(200)}, category=TASK % 4)
    log.to_csv(tmp_path / "my.csv", index=False)
    _, written = write_report(tmp_path, instance=tmp_path / "my.csv", alpha=0.01)
    tab = browser.new_page()
    tab.goto(written.as_uri())
    assert tab.locator("img").count() == 1 and "The table has 10 of the" in words_of(written)
    assert len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4"))) == 1


@pytest.mark.slow
def test_a_home_folder_that_cannot_be_written_leaves_no_warning_on_the_page(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HOME", str(tmp_path / "file" / "home"))  # Not even an administrator can make this folder.
    for name in ("MPLCONFIGDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    status, written = write_report(tmp_path)
    assert "Matplotlib" in written.with_suffix(".ipynb").read_text(encoding="utf-8")
    assert status == 0 and words_of(written).startswith("This is an example")
    assert not re.search(f"Matplotlib|Warning|{tmp_path}", words_of(written))


@pytest.mark.slow
def test_each_remedy_for_rows_in_doubt_works_when_pasted_into_the_command(tmp_path):
    pd.concat([log_of(USUAL)] * 2).rename(columns={"cost": "usd"}).to_csv(tmp_path / "my.csv", index=False)
    command = ["16", "--html", "--out", str(tmp_path), "-p", "instance", str(tmp_path / "my.csv")]

    def page_after(columns):
        assert runner.main([*command, *shlex.split(columns)]) == 0
        return unescape(words_of(tmp_path / f"{REPORT.stem}.html"))

    as_tries, as_requests, _ = re.findall(r"Use (-p columns '.*?') if", page_after("""-p columns '{"cost": "usd"}'"""))
    assert page_after(as_tries).startswith("Yes: switch from current to cheap")
    assert page_after(as_requests).startswith("Yes, if the models were given their tasks at random: switch")
