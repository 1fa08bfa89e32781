import functools
import hashlib
import http.server
import shutil
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from mabcs_lib import movielens
from tests.helpers import ROOT

REAL = ROOT.parent / "shared" / "data" / "movielens_small"
MOVIES = 'movieId,title,genres\n1,"Cat, The (1990)",Drama\n2,Léon (1994),Crime|Drama\n9,Odd (2001),(no genres listed)\n'
RATINGS = "userId,movieId,rating,timestamp\n1,1,5.0,0\n1,2,2.5,0\n2,2,1.5,0\n2,9,4.0,0\n"
MEANS = {"Crime": 0.4, "(no genres listed)": 0.8, "Drama": 0.6}


def write_release(folder, movies=MOVIES, ratings=RATINGS, **options):
    release = folder / "ml-25m"
    release.mkdir()
    (release / "movies.csv").write_text(movies, **{"encoding": "utf-8"} | options)
    (release / "ratings.csv").write_text(ratings, **{"encoding": "utf-8"} | options)
    return release


def zipped(release):
    return Path(shutil.make_archive(release, "zip", release.parent, release.name))


def means(instance):
    return dict(zip(instance.names, instance.means, strict=True))


@pytest.mark.parametrize("options", [{}, {"newline": "\r\n"}, {"encoding": "utf-8-sig"}])
def test_a_folder_its_parent_and_a_zip_give_the_genres_means(tmp_path, options):
    release = write_release(tmp_path, **options)
    for path in (release, tmp_path, zipped(release), release / "ratings.csv"):
        instance = mabcs.load_movielens(path)
        assert means(instance) == pytest.approx(MEANS)
        assert instance.costs.tolist() == [0.438, 0.549, 0.964]


def test_the_empty_rows_that_a_spreadsheet_leaves_are_skipped(tmp_path):
    release = write_release(tmp_path, MOVIES + ",,\n,,\n", RATINGS + "\n,,,\n")
    assert means(mabcs.load_movielens(release)) == pytest.approx(MEANS)


def test_a_whole_last_row_needs_no_line_break(tmp_path):
    ratings = RATINGS.replace("1.5,0", "1.5,1537799250").replace("4.0,0\n", "4.0,964982703")
    assert means(mabcs.load_movielens(write_release(tmp_path, ratings=ratings))) == pytest.approx(MEANS)


def test_the_path_of_a_table_of_ratings_means_that_very_table(tmp_path):
    release = write_release(tmp_path)
    with pytest.raises(ValueError, match=r"ratings_small\.csv does not exist"):
        mabcs.load_movielens(release / "ratings_small.csv")
    (release / "ratings_small.csv").write_text("userId,movieId,rating,timestamp\n1,1,1.0,0\n")
    assert means(mabcs.load_movielens(release / "ratings_small.csv")) == {"Drama": 0.2}


def test_kaggles_names_are_told_what_to_become(tmp_path):
    (tmp_path / "rating.csv").write_text(RATINGS)
    (tmp_path / "movie.csv").write_text(MOVIES, encoding="utf-8")
    for path in (tmp_path, tmp_path / "rating.csv"):
        with pytest.raises(ValueError, match=r"rename them to ratings\.csv and movies\.csv"):
            mabcs.load_movielens(path)
    for name in ("rating", "movie"):
        (tmp_path / f"{name}.csv").rename(tmp_path / f"{name}s.csv")
    assert means(mabcs.load_movielens(tmp_path)) == pytest.approx(MEANS)


def test_stars_costs_and_dropping_the_genreless(tmp_path):
    instance = mabcs.load_movielens(
        write_release(tmp_path), stars=True, costs={"Drama": 1, "Crime": 2}, drop_no_genre=True
    )
    assert instance.names == ("Drama", "Crime")
    crime = dict(zip(instance.values[1], instance.probabilities[1], strict=True))
    assert {value: chance for value, chance in crime.items() if chance} == {0.3: 0.5, 0.5: 0.5}


def test_the_bundled_costs_are_the_papers_random_numbers():
    table = mabcs.load_instance("movielens").to_frame().sort_values("arm")
    assert table["cost"].tolist() == np.random.RandomState(0).rand(20).round(3).tolist()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"ratings": RATINGS + "3,77,4.0,0\n"}, "row 6 of ratings.csv rates film 77.*does not list"),
        ({"ratings": RATINGS + "3,1,7.0,0\n"}, "row 6.*half stars"),
        ({"ratings": RATINGS + "3,1"}, "row 6.*half stars"),
        ({"ratings": RATINGS + "3,1,4"}, "cut off in its last row"),
        ({"ratings": RATINGS + "3,1,4.5,964982703\n3,2,4.5,9649"}, "cut off in its last row"),
        ({"ratings": "userId,movieId,rating,timestamp\n"}, "no ratings"),
        ({"ratings": RATINGS.replace(",", ";")}, "ratings.csv must be.*commas.*'movieId', 'rating'"),
        ({"ratings": RATINGS + "3,1,good,0\n"}, "ratings.csv must be.*good"),
        ({"movies": ""}, "movies.csv must be"),
        ({"encoding": "cp1252"}, "movies.csv must be.*UTF-8"),
        ({"movies": MOVIES + "1,Again,Drama\n"}, "each film once"),
        ({"movies": MOVIES.replace("Crime", "Opera")}, "no cost for the genres.*Opera"),
    ],
)
def test_faults_in_a_release_are_named(tmp_path, files, message):
    with pytest.raises(ValueError, match=message):
        mabcs.load_movielens(write_release(tmp_path, **files))


@pytest.mark.parametrize("old_file", ["u.data", "ratings.dat"])
def test_an_old_layout_names_the_releases_that_are_read(tmp_path, old_file):
    (tmp_path / old_file).write_text("1::1::5::0\n")
    for path in (tmp_path, tmp_path / old_file):
        with pytest.raises(ValueError, match=r"ml-25m.*ml-32m.*ml-latest-small"):
            mabcs.load_movielens(path)


def test_a_cut_off_zip_is_named(tmp_path):
    archive = zipped(write_release(tmp_path))
    archive.write_bytes(archive.read_bytes()[:-40])
    with pytest.raises(ValueError, match=r"ml-25m\.zip is not a whole zip"):
        mabcs.load_movielens(archive)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    archive = zipped(write_release(tmp_path))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", archive
        server.shutdown()


def test_a_download_is_checked_and_kept(mirror, tmp_path, monkeypatch):
    url, archive = mirror
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    download = functools.partial(mabcs.download_movielens, folder=tmp_path / "cache", base_url=url, sha256=checksum)
    monkeypatch.setattr(movielens, "download_movielens", download)
    assert means(mabcs.load_movielens("ml-25m", download=True)) == pytest.approx(MEANS)
    (tmp_path / "usual").touch()
    assert (tmp_path / "cache" / "ml-25m.zip").stat().st_mode == (tmp_path / "usual").stat().st_mode
    archive.unlink()
    assert means(mabcs.load_movielens("ml-25m", download=True)) == pytest.approx(MEANS)


def test_a_wrong_checksum_leaves_no_file(mirror, tmp_path):
    with pytest.raises(ValueError, match=r"SHA256.*sha256="):
        mabcs.download_movielens("ml-25m", tmp_path / "cache", base_url=mirror[0])
    assert list((tmp_path / "cache").iterdir()) == []


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_failed_download_gives_the_address(scheme, mirror, tmp_path):
    """The mirror has no such release, and no certificate."""
    url = mirror[0].replace("http", scheme)
    with pytest.raises(ValueError, match=f"^{url}/ml-32m.zip could not be fetched.*by hand") as caught:
        mabcs.download_movielens("ml-32m", tmp_path / "cache", base_url=url)
    assert "\n" not in str(caught.value) and list((tmp_path / "cache").iterdir()) == []


@pytest.mark.skipif(not REAL.exists(), reason="needs ml-latest-small beside the checkout; see tests/README.md")
def test_the_real_small_release():
    instance = mabcs.load_movielens(REAL / "ml-latest-small", stars=True)
    published = pd.read_csv(REAL / "genre_means.csv", index_col="genre").loc[list(instance.names)]
    assert instance.trials.tolist() == published["n_ratings"].tolist()
    np.testing.assert_allclose(instance.means * 5, published["mean_rating"], atol=1e-6)
    assert instance == mabcs.load_instance("movielens-stars")
