"""The policy classes, to subclass. Their rules are in `paper/policies`."""

from .paper.checks import Block
from .paper.policies.base import Policy
from .paper.policies.baselines import CSETC, CSTS, CSUCB, FTUCB
from .paper.policies.custom import CompiledPolicy, Seen
from .paper.policies.imed import CAUTION, CSIMED, LEAST_PRICE
from .paper.policies.index import GROWTH, IndexPolicy
from .paper.policies.lucb import CSLUCB
from .paper.policies.pairwise import PE, PECS, AsymmetricPE, AsymmetricPECS, schedule
from .paper.policies.registry import BUILT_IN, PolicyLike, Recipe, as_recipe, policies_for, with_options
from .paper.policies.rule import FOREVER, Rule
from .use.router.make_policy import make_policy, policy_from_json, policy_to_json
from .use.router.saved_policies import FORMAT, VERSION
