"""The interactive explorer of notebook 01."""

import io
import math
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from ..constraints import Constraint, FixedThreshold, KnownReference, SubsidizedBest
from ..instance import Instance
from .problem import arms

if TYPE_CHECKING:
    import ipywidgets


def explorer(instances: dict[str, Instance], alpha: float = 0.1) -> "ipywidgets.VBox":
    """Widgets that redraw `arms` as the instance, the variant and α change. They need a live kernel.

    Args:
        instances: The instances to choose from, by the names to list them under.
        alpha: The subsidy at which the slider starts.

    Returns:
        A box of ipywidgets, to be the last value of a cell.
    """
    import ipywidgets as widgets  # Slow to import, and only this needs it.

    class Explorer(widgets.VBox):
        def __repr__(self) -> str:
            return "The explorer appears here when this cell is run in JupyterLab."

    variants = (SubsidizedBest, KnownReference, FixedThreshold)
    choice = widgets.Dropdown(options=list(instances), description="instance")
    variant = widgets.Dropdown(options=[kind.variant for kind in variants], description="variant")
    slider = {"max": 1, "step": 0.005, "readout_format": ".3f", "continuous_update": False}
    subsidy = widgets.FloatSlider(SubsidizedBest(alpha).alpha, description="α", **slider)
    level = widgets.FloatSlider(0.7, description="threshold", **slider)
    references = {name: instance.names[-1] for name, instance in instances.items()}
    reference = widgets.Dropdown(description="reference")
    image = widgets.Image(format="png", layout={"max_width": "100%", "width": "800px"})
    verdict = widgets.Label()

    def chosen_constraint() -> Constraint:
        if variant.value == FixedThreshold.variant:
            return FixedThreshold(level.value)
        if variant.value == KnownReference.variant:
            return KnownReference(reference.value, subsidy.value)
        return SubsidizedBest(subsidy.value)

    def redraw(_: object = None) -> None:
        """Name the optimal arm and draw the arms, as the controls now stand."""
        instance = instances[choice.value]
        if reference.value not in instance.names:  # Another instance's arms are still listed.
            return
        references[choice.value] = reference.value
        constraint = chosen_constraint()
        subsidy.disabled = isinstance(constraint, FixedThreshold)
        level.disabled = not isinstance(constraint, FixedThreshold)
        reference.disabled = not isinstance(constraint, KnownReference)
        try:
            verdict.value = f"Optimal arm: {constraint.optimal_arm(instance)}"
        except ValueError as error:
            verdict.value = f"No optimal arm: {error}"
            image.layout.visibility = "hidden"
            return
        png = io.BytesIO()
        figure = arms(instance, constraint, choice.value, Figure(layout="constrained"))
        figure.savefig(png, format="png", dpi=80)
        image.value = png.getvalue()
        image.layout.visibility = "visible"

    def list_arms(_: object = None) -> None:
        """Fit the list of references and the sliders' ranges to the chosen instance."""
        instance = instances[choice.value]
        means = instance.means
        remembered = references[choice.value]  # Read first: new options select their first arm, and `redraw` notes it.
        reference.options = instance.names
        reference.value = remembered
        # A little past the α at which the cheapest arm is optimal, and past the means on either side.
        all_easy = 1 - means[0] / (means.max() or 1)
        subsidy.max = max(min(round(all_easy + 0.1, 2), 0.99), subsidy.value)
        level.min = 0  # A slider refuses a maximum below its minimum.
        level.max = min(math.ceil(means.max() * 20 + 0.5) / 20, 1)  # In steps of 1/20.
        level.min = max(math.floor(means.min() * 20 - 0.5) / 20, 0)
        redraw()

    list_arms()
    choice.observe(list_arms, "value")
    for widget in (variant, subsidy, level, reference):
        widget.observe(redraw, "value")
    return Explorer([widgets.HBox([choice, variant, reference]), widgets.HBox([subsidy, level]), verdict, image])
