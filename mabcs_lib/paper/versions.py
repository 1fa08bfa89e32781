"""The versions on which seeded results depend."""

import numba
import numpy as np

__version__ = "0.5.0"
VERSIONS = {"mabcs_lib": __version__, "numpy": np.__version__, "numba": numba.__version__}
