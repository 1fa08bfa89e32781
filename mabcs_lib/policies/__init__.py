"""The policies, as classes to subclass. Start with `base`, which has what they all share.

- The paper's: `pairwise` has PE, PE-CS and their asymmetric forms.
- Its baselines: `baselines` has CS-UCB, CS-TS and CS-ETC of Sinha et al. (2021), and FT-UCB.
- Ours: `imed` and `lucb`. `custom` makes a policy of a reader's function, which `freezing` copies.
- `faults` and `diagnosis` find the line at fault in a reader's code.
- `registry` knows their names, and `options` their options.
"""

from ..checks import Block
from .base import FOREVER, IndexPolicy, Policy
from .baselines import CSETC, CSTS, CSUCB, FTUCB
from .custom import CompiledPolicy, Seen, compiled_policy
from .imed import CSIMED
from .lucb import CSLUCB
from .pairwise import PE, PECS, AsymmetricPE, AsymmetricPECS, schedule
from .registry import BUILT_IN, PolicyLike, Recipe, as_recipe, policies_for, with_options
