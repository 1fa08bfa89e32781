"""The interactive explorer of notebook 01."""

import io
from typing import Any

from matplotlib.figure import Figure

from ..constraints import VARIANTS, FixedThreshold, KnownReference, SubsidizedBest
from ..instance import Instance
from .problem import arms


def explorer(instances: dict[str, Instance]) -> Any:
    """Widgets that redraw `arms` as the instance, the variant and α change. They need a live kernel."""
    import ipywidgets as widgets  # Slow to import, and only this needs it.

    class Explorer(widgets.VBox):
        def __repr__(self) -> str:
            return "The explorer appears here when this cell is run in JupyterLab."

    choice = widgets.Dropdown(options=list(instances), description="instance")
    variant = widgets.Dropdown(options=[kind.variant for kind in reversed(VARIANTS)], description="variant")
    alpha = widgets.FloatSlider(0.1, min=0, max=0.5, step=0.01, description="α", continuous_update=False)
    level = widgets.FloatSlider(0.7, min=0, max=1, step=0.01, description="threshold", continuous_update=False)
    reference = widgets.Dropdown(description="reference")
    image, verdict = widgets.Image(format="png", layout={"max_width": "100%", "width": "800px"}), widgets.Label()

    def redraw(_: Any = None) -> None:
        instance = instances[choice.value]
        if reference.value not in instance.names:  # Another instance's arms are still listed.
            return
        constraint = {
            SubsidizedBest.variant: SubsidizedBest(alpha.value),
            KnownReference.variant: KnownReference(reference.value, alpha.value),
            FixedThreshold.variant: FixedThreshold(level.value),
        }[variant.value]
        for widget, field in ((alpha, "alpha"), (level, "threshold"), (reference, "reference")):
            widget.disabled = not hasattr(constraint, field)
        try:
            verdict.value = f"Optimal arm: {constraint.optimal_arm(instance)}"
        except ValueError as error:
            verdict.value, image.layout.visibility = f"No optimal arm: {error}", "hidden"
            return
        png = io.BytesIO()
        arms(instance, constraint, choice.value, Figure(layout="constrained")).savefig(png, format="png", dpi=80)
        image.value, image.layout.visibility = png.getvalue(), "visible"

    def list_arms(_: Any = None) -> None:
        reference.options = instances[choice.value].names
        reference.value = reference.options[-1]
        redraw()

    list_arms()
    choice.observe(list_arms, "value")
    for widget in (variant, alpha, level, reference):
        widget.observe(redraw, "value")
    return Explorer([widgets.HBox([choice, variant, reference]), widgets.HBox([alpha, level]), verdict, image])
