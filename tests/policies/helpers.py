"""Set-up that the tests of this folder share."""

import numpy as np

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS, THREE_ARMS

BEST = CONSTRAINTS[0]


def without_a_file(source, name, **variables):
    variables |= {"np": np}
    exec(source, variables)
    return mabcs.compiled_policy(variables[name]), variables


def pulls_of(rule, n_jobs=1):
    """Those of each arm after the opening ones, in 103 pulls."""
    return (mabcs.simulate(THREE_ARMS, BEST, rule, 103, 2, n_jobs=n_jobs).counts[0, 0] - 1).tolist()
