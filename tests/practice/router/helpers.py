"""Set-up that the tests of this folder share."""

import numpy as np
import pytest

import mabcs_lib as mabcs
from tests.helpers import THREE_ARMS

THREE_MEANS = dict(zip(THREE_ARMS.names, THREE_ARMS.means, strict=True))
MODELS = mabcs.Instance([0.62, 0.85, 0.91], [1, 4, 20], ["small", "medium", "large"], trials=[50_000] * 3)
MEANS, COSTS = (dict(zip(MODELS.names, column.tolist(), strict=True)) for column in (MODELS.means, MODELS.costs))
BEST, AS_LARGE = mabcs.SubsidizedBest(0.1), mabcs.KnownReference("large", 0.1)
BUILT_IN_CASES = [(name, c) for c in (BEST, AS_LARGE, mabcs.FixedThreshold(0.8)) for name in mabcs.policies_for(c)]
every_built_in = pytest.mark.parametrize(("name", "constraint"), BUILT_IN_CASES, ids=str)


class Stubborn(mabcs.Policy):
    """A reader's rule, which asks for one arm until that has answered 200 times."""

    def next_block(self):
        if (self.received < 200).any():
            return (self.received < 200).argmax(), 1
        return (self.means >= self.constraint.threshold_for(self.arms, self.means)).argmax(), 100


def serve(policy, requests, is_graded=lambda arm, t: True, batch=1, means=MEANS, seed=0):
    """The arms chosen."""
    rng, chosen = np.random.default_rng(seed), []
    for t in range(0, requests, batch):
        chosen += [policy.select() for _ in range(batch)]
        for arm in chosen[t:]:
            if is_graded(arm, t):
                policy.update(arm, float(rng.random() < means[arm]))
    return chosen
