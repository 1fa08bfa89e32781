"""The parts of the page that are not running text: its headline, its figure and its tables."""

from html import escape

import pandas as pd
from matplotlib.figure import Figure

from ...checks import Arm
from ...plots.losses import losses
from ..router.router import Z
from .by_category import by_category
from .headline import headline, warnings
from .steps import needs_a_run
from .switch import MOST_ROWS, Switch, out_of_100

FEW_MODELS = 6  # So many are all named.


def answer(switch: Switch) -> dict[str, str]:
    """The headline in large type and its warnings in bold, for IPython's `display(..., raw=True)`."""
    lines = [" ".join(line.split()) for line in (headline(switch), *warnings(switch))]
    html = f'<p class="answer" style="font-size: 1.6em; line-height: 1.2"><b>{escape(lines[0])}</b></p>'
    html += "".join(f"<p><b>{escape(line)}</b></p>" for line in lines[1:])
    return {"text/html": f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>', "text/plain": "\n".join(lines)}


def _named(switch: Switch) -> dict[Arm, str]:
    """A note for each model that is shown by name."""
    models = switch.table.index
    if len(models) > FEW_MODELS:
        cheaper = switch.nearest_cheaper() if switch.candidate is None else [switch.candidate]
        models = models[models.isin([*cheaper, switch.verdict.arm, switch.present])]
    return {model: "(in use)" if model == switch.present else "" for model in models}


def figure(switch: Switch) -> Figure:
    """What each model costs, and what it may lose."""
    table = switch.table.reset_index()
    table[["loss", "worst_loss"]] *= switch.scale
    unit = "points" if switch.in_points else "per cent"
    measure = "shortfall" if switch.is_fixed else "loss of quality"
    allowed = switch.margin * switch.scale
    return losses(table, allowed, switch.candidate, named=_named(switch), unit=unit, measure=measure)


def scores(switch: Switch) -> pd.DataFrame:
    """The numbers of the models that are shown by name, as the figure counts them."""
    rows = switch.table.loc[list(_named(switch))]
    rows.index = [f"{number}. {model}" for number, model in enumerate(rows.index, 1)]
    columns = {
        "score": [_score(switch, model) for model in _named(switch)],
        f"{switch.measure} seen": rows["loss"].map(switch.loss),
        f"{switch.measure} at worst": rows["worst_loss"].map(switch.loss),
        "bill a month": rows["bill"].map(switch.money),
    }
    return pd.DataFrame(columns)


def _score(switch: Switch, model: Arm) -> str:
    """A model's score. Beside it is that of the model in use on the same tasks, where the table shows another."""
    score, against = (out_of_100(switch.table[column][model]) for column in ("score", "against"))
    in_use = out_of_100(switch.table["score"][switch.present])
    if switch.verdict.paired and model != switch.present and against != in_use:
        return f"{score} (in use: {against})"
    return score


def next_run(switch: Switch) -> pd.DataFrame | None:
    """Each model's part of the next run, if there is to be one."""
    run = switch.verdict.next_run.set_index("arm").rename_axis(None).head(MOST_ROWS)
    columns = {"more tasks": run["tasks"].map("{:,}".format), "cost": run["cost"].map(switch.money)}
    return pd.DataFrame(columns) if needs_a_run(switch) else None


def categories(switch: Switch) -> pd.DataFrame | None:
    """The loss in the worst categories, each with its 95% interval, if there are any."""
    rows = by_category(switch).head(MOST_ROWS).rename_axis(None)
    if rows.empty:
        return None
    half_width = Z * rows["error"]
    low = (rows["loss"] - half_width).map(switch.loss)
    high = (rows["loss"] + half_width).clip(upper=1 / switch.scale).map(switch.loss)  # At most the whole score.
    span = (low + " to " + high).where(rows["has_range"], "too few tasks")
    columns = {
        "tasks": rows["tasks"].map("{:,.0f}".format),
        f"{switch.measure} seen": rows["loss"].map(switch.loss),
        "range": span,
    }
    return pd.DataFrame(columns)
