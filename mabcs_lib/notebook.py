"""Small helpers for the notebooks: parameters as papermill passes them, and computed sentences."""

from .paper.checks import whole_number
from .paper.progress import someone_is_watching
from .presentation.helpers import (
    arm_named,
    ladder,
    mapping,
    numbers,
    paper_scale,
    percent,
    reference_arm,
    say,
    share_of,
)
from .presentation.own_file import as_parameters, constraint_from, load_own, say_verdict
from .presentation.reruns import forget_results
