"""`load_instance`: a bundled instance by name, or a file by path."""

import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from ...paper.checks import Arm
from ...paper.instance import Instance
from ..paths import DATA
from .formats import read_cells
from .headers import read_header
from .tables import as_prices

BUNDLED = ("movielens", "goodreads", "swe-bench", "aider", "sigfox", "movielens-stars")


def load_instance(
    source: str | Path,
    *,
    encoding: str = "utf-8-sig",
    costs: Mapping[Arm, float] | pd.Series | None = None,
    exclude: Iterable[Arm] = (),
    **columns: str,
) -> Instance:
    """One of `BUNDLED`, or the instance in a file: a table of arms, a log, a sheet or a file of the paper's code.

    Keywords name columns, as in `arm="model", reward="score", task="id"`. `costs` prices arms by name, ahead of a cost
    column, and `exclude` leaves arms out. data/README.md has the formats.
    """
    if source == "movielens-stars":
        counts = pd.read_csv(DATA / "movielens-stars.csv", index_col="arm").drop(exclude, errors="ignore")
        return star_instance(counts.rename(columns=float), pd.Series(dict(paper_costs()) | as_prices(costs)))
    path = DATA / f"{source}.csv" if source in BUNDLED else Path(str(source)).expanduser()
    if not path.is_file():
        raise ValueError(
            f"instance {str(source)!r} is not a file in {path.resolve().parent}, nor one of {list(BUNDLED)}"
        )
    try:
        cells = read_cells(path, encoding, partial(read_header, columns=columns, costs=as_prices(costs)))
        return Instance.from_frame(cells, costs=costs, exclude=exclude, **columns)
    except UnicodeError as error:
        mend = "save it as CSV in UTF-8, or name its encoding, as in encoding='cp1252' or encoding='utf-16'"
        raise ValueError(f"{path}: this is not {encoding.removesuffix('-sig')} text ({error}); {mend}") from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except (OSError, EOFError, LookupError, TypeError, zlib.error, CalamineError) as error:
        raise ValueError(f"{path} cannot be read as a table of the kind that its suffix names: {error}") from error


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
