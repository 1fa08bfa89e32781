"""The paper's instance from a raw MovieLens release: a genre is an arm, and a rating out of 5 is its reward."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd

from .checks import InputError
from .datasets import bundled_costs, star_instance
from .instance import Instance
from .progress import someone_is_watching

BASE_URL = "https://files.grouplens.org/datasets/movielens/"
RELEASES = {
    "ml-25m": "8b21cfb7eb1706b4ec0aac894368d90acf26ebdfb6aced3ebd4ad5bd1eb9c6aa",
    "ml-32m": "e4a68655d7386b8f95f2f2424b2ff975dfdd15ffd59e0d864a14dca43e99d6ee",
    "ml-latest-small": "696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
}
NO_GENRE = "(no genres listed)"
STARS = np.arange(1, 11) / 2
ROWS_PER_CHUNK = 1_000_000
FIRST_TIMESTAMP = 700_000_000  # In 1992, before any rating.
KAGGLE = "If you have Kaggle's rating.csv and movie.csv, rename them to ratings.csv and movies.csv"

Place = Path | zipfile.Path  # A file or a folder, on the disk or in a zip.


def load_movielens(
    path: str | Path,
    *,
    stars: bool = False,
    costs: Mapping[str, float] | None = None,
    drop_no_genre: bool = False,
    download: bool = False,
) -> Instance:
    """The genres of a raw MovieLens release: ml-25m, ml-32m or ml-latest-small.

    Args:
        path: The release's folder or zip, or a table of ratings beside its movies.csv. With `download`, its name.
        stars: Whether a reward is a rating / 5. Otherwise it is a coin flip of the same mean, as in the paper.
        costs: A cost for each genre, or None for the paper's.
        drop_no_genre: Whether to leave out the arm "(no genres listed)".
        download: Whether to fetch the release with `download_movielens`.

    Returns:
        An instance with an arm a genre, whose trials are the genre's ratings.
    """
    counts = count_stars(download_movielens(str(path)) if download else path)
    if drop_no_genre:
        counts = counts.drop(NO_GENRE, errors="ignore")
    rated = star_instance(counts, bundled_costs("movielens") if costs is None else costs)  # A reward is a rating / 5.
    return rated if stars else Instance(rated.means, rated.costs, rated.names, trials=rated.trials)


def download_movielens(
    release: str, folder: str | Path | None = None, *, base_url: str = BASE_URL, sha256: str | None = None
) -> Path:
    """Fetch a release's zip, unless it is there already, and check its SHA-256.

    The data comes under GroupLens's terms. It is for research, and commercial use needs their permission. Those of
    ml-25m also forbid passing the data on.

    Args:
        release: "ml-25m", "ml-32m" or "ml-latest-small".
        folder: Where to keep the zip, or None for the user's cache.
        base_url: The address of the folder that holds the releases. Change it to use a mirror.
        sha256: The checksum to expect of a release that has been replaced, or None for the known one.

    Returns:
        The zip's path, for `load_movielens`.
    """
    import pooch  # Slow to import, and seldom needed.

    if release not in RELEASES:
        raise ValueError(f"release must be one of {list(RELEASES)}, not {release!r}")
    url = f"{base_url.rstrip('/')}/{release}.zip"
    checksum = f"sha256:{sha256 or RELEASES[release]}"
    folder = folder or pooch.os_cache("mabcs")
    try:
        saved = pooch.retrieve(
            url, checksum, f"{release}.zip", folder, processor=_with_usual_mode, progressbar=someone_is_watching()
        )
    except OSError as error:  # Those of the network are too.
        raise InputError(
            f"{url} could not be fetched into {folder} ({type(error).__name__}); "
            "download it by hand, and give its path to load_movielens"
        ) from None
    except ValueError as error:
        raise InputError(f"{error} If you trust that file, pass its checksum as sha256=") from None
    return Path(saved)


def _with_usual_mode(file: str, action: str, _: object) -> str:
    """Give a new download the permissions of any new file. It starts as a temporary one, which only we can read."""
    if action != "fetch":  # That is pooch's word for a file that was there already.
        umask = os.umask(0o077)  # It can only be read by setting it.
        os.umask(umask)
        Path(file).chmod(0o666 & ~umask)
    return file


def count_stars(path: str | Path) -> pd.DataFrame:
    """How often each genre got each rating. A rating counts in every genre of its film.

    Args:
        path: A release's folder or zip, or a table of ratings that has movies.csv beside it.

    Returns:
        Counts with a row a genre, and a column for each rating from 0.5 to 5.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(
            f"{path.resolve()} does not exist; give a release's folder or zip, or its name and download=True"
        )
    try:
        with ExitStack() as stack:
            folder, ratings_name = _find_tables(path, stack)
            movies = pd.concat(_chunks(folder / "movies.csv", movieId=float, genres=str))
            films = movies.set_index("movieId")["genres"]
            if not films.index.is_unique or films.isna().any():
                raise ValueError("movies.csv must list each film once, with its genres")
            by_film = _count_by_film(folder / ratings_name, films.index)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path} is not a whole zip file ({error}); download it again") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    genres = films.str.strip().str.get_dummies("|")  # A row a film and a column a genre: 1 if the film has it.
    by_genre = genres.to_numpy().T @ by_film  # For each genre, the sum of its films' rows.
    counts = pd.DataFrame(by_genre, index=genres.columns.rename("arm"), columns=STARS)
    return counts[counts.any(axis=1)]


def _find_tables(path: Path, stack: ExitStack) -> tuple[Place, str]:
    """The folder that a path means, and the name of its ratings. A zip stays open for as long as the `stack` does."""
    if path.is_dir():
        return _release_folder(path), "ratings.csv"
    if path.suffix.lower() not in (".csv", ".zip") and not zipfile.is_zipfile(path):
        raise ValueError(f"give the folder or the zip of one of the releases {list(RELEASES)}, or an unpacked CSV")
    if path.suffix.lower() != ".csv":
        archive = stack.enter_context(zipfile.ZipFile(path))
        return _release_folder(zipfile.Path(archive)), "ratings.csv"
    if path.name == "movies.csv":
        return _release_folder(path.parent), "ratings.csv"
    if not path.with_name("movies.csv").exists():
        raise ValueError(f"there is no movies.csv beside it. {KAGGLE}")
    return path.parent, path.name


def _release_folder(top: Place) -> Place:
    """The folder that holds the tables: `top`, or the one inside it that an archive unpacks to."""
    folders = [top, *top.iterdir()]
    found = [folder for folder in folders if (folder / "ratings.csv").exists() and (folder / "movies.csv").exists()]
    if not found:
        raise ValueError(
            f"there is no ratings.csv with a movies.csv; the releases that can be read are {list(RELEASES)}, "
            f"not ml-100k or ml-1m. {KAGGLE}"
        )
    if len(found) > 1 and found[0] is not top:
        raise ValueError(f"there are several releases here; name one of {sorted(folder.name for folder in found)}")
    return found[0]


def _chunks(table: Place, **types: type) -> Iterator[pd.DataFrame]:
    """The named columns of a table, without its empty rows. In chunks, so that memory does not grow with the file."""
    try:
        with table.open("rb") as file:
            for chunk in pd.read_csv(file, usecols=list(types), dtype=types, chunksize=ROWS_PER_CHUNK):
                yield chunk.dropna(how="all")
    except ValueError as error:
        raise ValueError(
            f"{table.name} must be as GroupLens publishes it, in UTF-8 with commas and the columns {list(types)} "
            f"({error}); unpack the release again"
        ) from error


def _count_by_film(ratings: Place, films: pd.Index) -> np.ndarray:
    """Counts with a row a film and a column a rating."""
    counts = np.zeros(len(films) * len(STARS), dtype=np.int64)
    for chunk in _chunks(ratings, movieId=float, rating=float):
        film = films.get_indexer(chunk["movieId"])  # Positions, with -1 for a value that is not found.
        star = pd.Index(STARS).get_indexer(chunk["rating"])
        faulty = chunk[(film < 0) | (star < 0)]
        if len(faulty):
            row = faulty.index[0] + 2  # A file's rows count from 1, and the first is the header.
            movie, rating = faulty.iloc[0][["movieId", "rating"]]
            fault = "a film that movies.csv does not list" if rating in STARS else "not 0.5 to 5 in half stars"
            raise ValueError(f"row {row} of {ratings.name} rates film {movie:.0f} with {rating}: {fault}")
        place = film * len(STARS) + star  # In the table laid out flat, which is faster to count into.
        counts += np.bincount(place, minlength=len(counts))
    if not counts.any():
        raise ValueError(f"{ratings.name} holds no ratings")
    if isinstance(ratings, Path):  # A zip has a checksum of its own.
        _refuse_cut_off(ratings)
    return counts.reshape(len(films), len(STARS))


def _refuse_cut_off(ratings: Path) -> None:
    """Refuse a table whose last row has no line break, and looks shorter than the row above it."""
    with ratings.open("rb") as file:
        file.seek(max(ratings.stat().st_size - 200, 0))  # More than two rows.
        end = file.read()
    if end.endswith((b"\n", b"\r")):
        return
    above, last = (row.split(b",") for row in end.splitlines()[-2:])
    is_whole_time = last[-1].isdigit() and int(last[-1]) >= FIRST_TIMESTAMP
    if len(last) < len(above) or (len(last[-1]) < len(above[-1]) and not is_whole_time):
        raise ValueError(
            f"{ratings.name} seems to be cut off in its last row; unpack the release again, or if that row is whole, "
            "end it with a line break"
        )
