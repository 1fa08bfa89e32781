import pytest

import mabcs_lib as mabcs


@pytest.fixture
def load(tmp_path):
    """Saves text or bytes as a file, and loads it."""

    def load(content, name="my.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return mabcs.load_instance(tmp_path / name, **options)

    return load
