"""Set-up that the tests of this folder share."""

import mabcs_lib as mabcs
from tests.helpers import CONSTRAINTS

BEST = CONSTRAINTS[0]


def simulate(*arguments, **options):
    return mabcs.simulate(*arguments, **{"runs": 3, "n_jobs": 1} | options)


def small_sweep(**options):
    instances = {x: mabcs.toy_instance(x) for x in (0.6, 0.9)}
    constraints = [BEST, mabcs.KnownReference(2, 0.1)]
    return mabcs.sweep(instances, constraints, ["cs-ucb", "cs-imed"], [500, 2000], runs=3, seed=4, **options)
