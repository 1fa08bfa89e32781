"""`load_instance`: a bundled instance by name, or a file by path."""

from pathlib import Path

import pandas as pd

from ..instance import Instance
from ..paths import DATA
from .tables import read_instance

BUNDLED = ("movielens", "goodreads", "swe-bench", "aider", "sigfox", "movielens-stars")


def load_instance(source: str | Path, *, encoding: str = "utf-8-sig", **columns: str) -> Instance:
    """One of `BUNDLED`, or the instance in a file: a table of arms, a log of pulls or a file of the paper's code.

    Keywords name a table's columns, as in `arm="model", cost="usd"`. data/README.md has the formats.
    """
    if source == "movielens-stars":
        counts = pd.read_csv(DATA / "movielens-stars.csv", index_col="arm")
        return star_instance(counts.rename(columns=float), paper_costs())
    path = DATA / f"{source}.csv" if source in BUNDLED else Path(str(source)).expanduser()
    if not path.is_file():
        raise ValueError(f"instance {str(source)!r} is not a file, nor one of {list(BUNDLED)}")
    return read_instance(path, encoding, columns)


def paper_costs() -> pd.Series:
    """The random cost that the paper gives each MovieLens genre."""
    return load_instance("movielens").to_frame().set_index("arm")["cost"]


def star_instance(counts: pd.DataFrame, costs: pd.Series) -> Instance:
    """Genres whose reward is a rating out of 5, from counts with a row a genre and a column a rating."""
    if missing := [genre for genre in counts.index if genre not in costs]:
        raise ValueError(f"there is no cost for the genres {missing}: pass costs={{genre: cost, ...}} for every genre")
    trials = counts.sum(axis=1)
    shares = counts.div(trials, axis=0).to_numpy()
    return Instance.from_distributions(counts.columns / 5, shares, costs[counts.index], counts.index, trials=trials)
