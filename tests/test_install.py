"""The package as others get it: from a wheel or from the last commit, and run outside the checkout."""

import os
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from tests.helpers import ROOT

pytestmark = pytest.mark.install


def run(*command, **options):
    subprocess.run([str(part) for part in command], check=True, **options)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", folder, ROOT)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_carries_the_data_the_notebooks_and_the_type_marker(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    sources = [*ROOT.glob("data/*.*"), *ROOT.glob("notebooks/*.*")]
    assert {name for name in names if name.startswith(("mabcs_lib/data/", "mabcs_lib/notebooks/"))} == {
        f"mabcs_lib/{path.relative_to(ROOT)}" for path in sources
    }
    assert "mabcs_lib/py.typed" in names


def is_a_full_clone(folder):
    command = ["git", "rev-parse", "--is-shallow-repository"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.strip() == "false"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_clean_read_only_install_reruns_a_notebook(source, wheel, tmp_path):
    if source == "git" and not is_a_full_clone(ROOT):
        pytest.skip("this needs a full clone: installing from a shallow one makes git start itself without end")
    python = tmp_path / "env" / "bin" / "python"
    run(sys.executable, "-m", "venv", tmp_path / "env")
    target = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(python, "-m", "pip", "install", "--quiet", "--no-compile", target)
    (package,) = tmp_path.glob("env/lib/*/site-packages/mabcs_lib")
    for folder in {path.parent for path in package.rglob("*.py")}:
        (folder / "__pycache__").touch()  # A file in its place stops root too, whom modes do not.
    run("chmod", "-R", "a-w", package)
    before = set(package.rglob("*"))
    try:
        home = {"HOME": str(tmp_path / "home"), "PATH": os.defpath}
        run(python, *["-m", "mabcs_lib", "04", "-p", "horizon", "2e4", "-p", "runs", "3"], cwd=tmp_path, env=home)
        pd.DataFrame({"arm": ["a"], "mean": [0.5], "cost": [1]}).to_excel(tmp_path / "my.xlsx")
        run(python, "-c", "import mabcs_lib; mabcs_lib.load_instance('my.xlsx')", cwd=tmp_path, env=home)
    finally:
        run("chmod", "-R", "u+w", package)
    assert set(package.rglob("*")) == before
    assert (tmp_path / "out" / "04_movielens.ipynb").exists()
    assert [len(list(tmp_path.glob(f"out/figures/04_*.{kind}"))) for kind in ("png", "pdf")] == [4, 4]
