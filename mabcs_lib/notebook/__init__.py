"""Small helpers for the notebooks: parameters as papermill passes them, a reader's file, and computed sentences."""

from ..checks import whole_number
from ..practice.own_file import arm_named, constraint_from, mapping, read_own
from ..progress import someone_is_watching
from .helpers import ladder, load_own, numbers, paper_scale, percent, reference_arm, say, say_verdict, share_of
from .reruns import forget_results, note_changes
