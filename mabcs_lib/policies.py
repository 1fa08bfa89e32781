"""The policy classes, to subclass. Their rules are in `paper/policies`."""

import sys

from .paper.checks import Block
from .paper.policies.base import FOREVER, Policy
from .paper.policies.baselines import CSETC, CSTS, CSUCB, FTUCB
from .paper.policies.imed import CAUTION, CSIMED, LEAST_PRICE
from .paper.policies.index import GROWTH, IndexPolicy
from .paper.policies.lucb import CSLUCB
from .paper.policies.pairwise import PE, PECS, AsymmetricPE, AsymmetricPECS, schedule
from .paper.policies.registry import BUILT_IN, PolicyLike, Recipe, as_recipe, policies_for, with_options
from .use.live import make_policy, policy_from_json
from .use.saving import policy_to_json

# A path such as `mabcs_lib.policies.pairwise` leads here too.
for _name in ("base", "baselines", "imed", "pairwise", "registry", "saving"):
    globals()[_name] = sys.modules[f"{__name__}.{_name}"] = sys.modules[__name__]
