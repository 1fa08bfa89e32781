"""What a report is made from: a reader's own file once it is read, and their constraint."""

from typing import NamedTuple

from ..checks import Arm
from ..constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest
from ..files.headers import Spelling
from ..files.names import arm_named
from ..instance import Instance


class OwnFile(NamedTuple):
    """A reader's instance, its file's name, what to tell them of how it was read, and how they would name columns."""

    arms: Instance
    name: str
    remarks: list[str]
    spell: Spelling


def constraint_from(arms: Instance, alpha: float, reference: Arm | None, threshold: float | None) -> Constraint:
    """What is good enough, from a notebook's parameters.

    Args:
        arms: The instance.
        alpha: The share of reward that may be given up.
        reference: The arm to compare with. None compares with the best.
        threshold: A fixed threshold, which goes ahead of both, or None.

    Returns:
        The constraint.
    """
    if threshold is not None:
        return FixedThreshold(threshold)
    if reference is not None:
        return KnownReference(arm_named(reference, arms.names), alpha)
    return SubsidizedBest(alpha)
