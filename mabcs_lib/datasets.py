"""`load_instance`: a bundled instance by name, or a file by path."""

import zlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError

from .checks import Arm, InputError, one_or_many
from .files.formats import read_cells
from .files.headers import ColumnError, read_header, refuse_unknown_roles
from .files.names import repriced, without
from .files.tables import as_prices
from .instance import Instance

BUNDLED = ("movielens", "goodreads", "swe-bench", "aider", "sigfox", "movielens-stars", "swe-bench-tasks")
# The data and the notebooks are inside the package in a wheel, and beside it in a checkout.
_PACKAGE = Path(__file__).resolve().parent
ROOT = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
DATA = ROOT / "data"
NOTEBOOKS = ROOT / "notebooks"


def load_instance(
    source: str | Path,
    *,
    encoding: str = "utf-8-sig",
    costs: Mapping[Arm, float] | pd.Series | None = None,
    exclude: Iterable[Arm] = (),
    out_of: float | None = None,
    **columns: str | bool,
) -> Instance:
    """A bundled instance, or the one in a file: a table of arms, a log, a sheet or a file of the paper's code.

    data/README.md has the formats.

    Args:
        source: A file's path, or one of "movielens", "movielens-stars", "goodreads", "swe-bench", "swe-bench-tasks",
            "aider" and "sigfox".
        encoding: That of a text file. The default is UTF-8, with or without a byte-order mark.
        costs: Prices by arm, which go ahead of a cost column. In a sheet, they name the arms' columns.
        exclude: The arms to leave out.
        out_of: The top score, such as 100 or 5, by which rewards and means are divided.
        **columns: Your names for the columns `arm`, `mean`, `reward`, `cost`, `trials`, `successes`, `task` and
            `category`, as in `arm="model"`. The usual names of tasks and categories are found unasked, and
            `task=False` says that each row of a log is a request of its own.

    Returns:
        The instance. That of a log or a sheet knows its trials, and what a verdict on it rests on.
    """
    prices = as_prices(costs)
    if source == "movielens-stars":
        refuse_unknown_roles(columns)
        if columns or out_of is not None:
            unused = min(columns, default="out_of")
            raise InputError(f"{unused} does not apply to {source}, which has counts of ratings out of 5; leave it out")
        return _movielens_stars(prices, one_or_many(exclude))
    if source == "swe-bench-tasks":
        prices = repriced(bundled_costs("swe-bench"), prices)
    path = DATA / f"{source}.csv" if source in BUNDLED else Path(str(source)).expanduser()
    if not path.is_file():
        raise InputError(f"instance '{source}' is not a file in {path.resolve().parent}, nor one of {BUNDLED}")
    try:
        cells = read_cells(path, encoding, partial(read_header, columns=columns, costs=prices))
        return Instance.from_frame(cells, costs=prices, exclude=exclude, out_of=out_of, **columns)
    except UnicodeError as error:
        remedy = "save it as CSV in UTF-8, or name its encoding, as in encoding='cp1252' or encoding='utf-16'"
        raise InputError(f"{path}: this is not {encoding.removesuffix('-sig')} text ({error}); {remedy}") from error
    except ColumnError as error:
        raise ColumnError(f"{path}: {error.lead}", error.columns) from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    except (OSError, EOFError, LookupError, OverflowError, TypeError, zlib.error, CalamineError) as error:
        raise InputError(f"{path} cannot be read as a table of the kind that its suffix names: {error}") from error


def bundled_costs(name: str) -> dict[Arm, float]:
    """Each arm's cost in a bundled instance. Those of "movielens" are the paper's random numbers."""
    return load_instance(name).to_frame().set_index("arm")["cost"].to_dict()


def _movielens_stars(prices: dict[Arm, float], exclude: list[Arm]) -> Instance:
    counts = pd.read_csv(DATA / "movielens-stars.csv", index_col="arm").rename(columns=float)
    return star_instance(counts.loc[without(counts.index, exclude)], repriced(bundled_costs("movielens"), prices))


def star_instance(counts: pd.DataFrame, costs: Mapping[Arm, float] | Mapping[str, float]) -> Instance:
    """Genres whose reward is a rating out of 5, from counts with one row per genre and one column per rating."""
    if missing := [genre for genre in counts.index if genre not in costs]:
        raise ValueError(f"there is no cost for the genres {missing}: pass costs={{genre: cost, ...}} for every genre")
    trials = counts.sum(axis=1)
    shares = counts.div(trials, axis=0).to_numpy()
    return Instance.from_distributions(
        values=counts.columns / 5,
        probabilities=shares,
        costs=[costs[genre] for genre in counts.index],
        names=counts.index,
        trials=trials,
    )
