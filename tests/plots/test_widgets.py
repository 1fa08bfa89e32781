import mabcs_lib as mabcs
from mabcs_lib import plots
from tests.helpers import THREE_ARMS
from tests.plots.helpers import ARMS


def test_the_explorer_starts_at_alpha_fits_its_ranges_and_remembers_references():
    explorer = plots.explorer({"three": THREE_ARMS, "films": mabcs.load_instance("movielens")}, alpha=0.025)
    (instance, _, reference), (alpha, threshold) = (row.children for row in explorer.children[:2])
    assert (alpha.value, alpha.max, threshold.min, threshold.max) == (0.025, 0.51, 0.45, 0.9)
    reference.value, instance.value = "b", "films"
    assert (reference.value, alpha.max, threshold.min, threshold.max) == ("Drama", 0.21, 0.6, 0.85)
    instance.value = "three"
    assert reference.value == "b"


def test_the_explorer_follows_its_controls():
    explorer = plots.explorer({"three": THREE_ARMS, "other": ARMS})
    (instance, variant, reference), (alpha, threshold) = (row.children for row in explorer.children[:2])
    verdict, image = explorer.children[2:]
    first = bytes(image.value)
    assert verdict.value == "Optimal arm: b"
    alpha.value = 0.5
    assert verdict.value == "Optimal arm: a"
    assert bytes(image.value) != first
    variant.value, threshold.value = "fixed threshold", 0.9
    assert "no arm meets" in verdict.value
    variant.value, instance.value, alpha.value = "known reference", "other", 0
    assert (reference.value, verdict.value) == ("a_b^c", "Optimal arm: a_b^c")
