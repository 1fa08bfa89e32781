"""The page's running text. It speaks of models and tasks, and takes every number from a `Switch`."""

from ...checks import Arm
from ...files.lookalikes import BLANK
from ...files.names import listed
from ...files.origins import Log, Origin
from .by_category import alarming, saving_given_up
from .switch import Switch, count_of_tasks, out_of_100


def details(switch: Switch) -> list[str]:
    """What the switch saves, what it may lose, and what the answer is from."""
    bills = switch.table["bill"]
    bill = f"The bill for {switch.volume:,} requests a month is now {switch.money(bills[switch.present])}."
    candidate = switch.candidate
    if candidate is None:
        found = [bill, *_nearest(switch)]
    else:
        found = [f"{bill} {_saving(switch, candidate)}", _quality(switch, candidate)]
        if switch.answer == "probably":
            found.append(
                f"""A test for one look puts the loss at {switch.loss(switch.table["one_look_loss"][candidate])} at
                most, which is good enough. That is not proof, since it misleads if you add tasks and look again. If the
                number of tasks was fixed beforehand and this is your only look, you can rely on it."""
            )
        pick = switch.verdict.arm
        if pick != candidate:
            saving = switch.money(bills[switch.present] - bills[pick])
            found.append(f"{pick} would save {saving} a month, but is not proven yet.")
    bar = f"a score of {100 * switch.baseline:g}" if switch.is_fixed else f"losing {switch.loss(switch.margin)} at most"
    return [*found, f"Good enough means {bar}. {_source(switch)}"]


def _saving(switch: Switch, candidate: Arm) -> str:
    """That of the switch which the page advises."""
    bill = switch.table["bill"][switch.present]
    saving = bill - switch.table["bill"][candidate] - saving_given_up(switch, candidate)
    share = "100%" if saving == bill else f"{min(saving / bill, 0.999):.1%}"  # Only a free model saves it all.
    kept = alarming(switch).index
    switching = "Switching" if kept.empty else f"Switching all but {listed(kept)}"
    return f"{switching} would save {switch.money(saving)} a month, or {share} of it."


def _quality(switch: Switch, candidate: Arm) -> str:
    row = switch.table.loc[candidate]
    now = switch.table["score"][switch.present]
    words = f"{candidate} scored {out_of_100(row['score'])} out of 100, against {out_of_100(now)} now"
    if switch.is_fixed:
        return f"{words} and {100 * switch.baseline:g} required. At worst it scores {out_of_100(row['low'])}."
    if row["tasks"] < max(row["trials"], switch.table["trials"][switch.present]) and switch.verdict.paired:
        words += f", on the {count_of_tasks(row['tasks'])} that both ran"
    return f"{words}. At worst it loses {switch.loss(row['worst_loss'])} of that score."


def _nearest(switch: Switch) -> list[str]:
    """The cheaper models that came nearest, where none is advised."""
    rows = switch.table.loc[switch.nearest_cheaper()]
    if rows.empty:
        return []
    names = [f"{model}, which scored {out_of_100(score)}" for model, score in rows["score"].items()]
    return [f"Of the cheaper models, the nearest {'is' if len(names) == 1 else 'are'} {listed(names)}."]


def _source(switch: Switch) -> str:
    own = switch.own
    origin = own.arms.origin
    parts = [f"This is from {own.name}, with {switch.tasks_a_model()}.", _columns_taken(origin)]
    if not switch.verdict.withheld:
        comparison = "compared task by task" if switch.verdict.paired else "not compared task by task"
        if switch.verdict.paired and isinstance(origin, Log) and origin.task_column:
            comparison += f", by the column {origin.task_column!r}"
        parts.append(f"The models were {comparison}.")
        if not isinstance(origin, Log):
            parts.append("For that, the file needs a row for each task and model.")
        elif origin.tasks is None and not origin.has_ids:
            parts.append(f"Use {own.spell({'task': BLANK})} if a column holds the tasks.")
    if switch.reference is None:
        parts.append("No model in use was named, so we take the one that scored best.")
    if len(switch.table) < len(own.arms):
        is_tied = own.arms.costs[len(switch.table)] == switch.table["cost"][switch.present]
        parts.append(f"Models that cost {'as much as or ' if is_tied else ''}more than the one in use are left out.")
    return " ".join(parts)


def _columns_taken(origin: Origin) -> str:
    """Which of the file's columns were read as what."""
    if isinstance(origin, Log) and origin.is_sheet:
        return "Each model's scores are in the column of its name, and its cost was given apart."
    columns = origin.columns
    if not columns:
        return ""
    score = next(columns[role] for role in ("reward", "mean", "successes") if role in columns)
    words = f"We took the column {columns['arm']!r} for the model"
    if "cost" not in columns:
        return f"{words} and {score!r} for the score. The costs were given apart."
    words += f", {score!r} for the score and {columns['cost']!r} for the cost"
    return f"{words}, but the price that was given for {listed(origin.priced)}." if origin.priced else f"{words}."


def about_figure(switch: Switch) -> str:
    """How to read the figure."""
    if switch.is_fixed:
        return """A mark is how far a model fell short of the required score, and its line ends at the shortfall at
        worst. Below 0 it scored more than is required. A model is proven good enough once its line does not pass 0."""
    return """A mark is the loss that was seen, and its line ends at the loss at worst. A loss below 0 is a gain. A
    model is proven good enough once its whole line is under the dashed one."""


def about_categories(switch: Switch) -> str:
    """How to read the table of categories."""
    return f"""The {switch.measure} of {switch.candidate} in each category, or in the ten worst, with its likely range
    (95%). The answer is about all tasks together, and a small category varies much by chance."""


def caveats(switch: Switch) -> list[str]:
    """What the answer rests on."""
    found = [caveat.worded(switch.own.spell) for caveat in switch.caveats]
    assumptions = f"""“Proven” and “at worst” have a chance of at most {100 * switch.verdict.delta:g}% of being wrong.
    That assumes that the tasks are like the real traffic, that every model met the same kind of task, and that the
    models do not change. The grades are taken as true: a lenient judge hides a loss."""
    if switch.reference is None and not switch.is_fixed:
        assumptions += " Worst losses are against whichever model is truly best."
    if not switch.currency:
        assumptions += " Money is in the file's unit of cost."
    return [*found, *switch.own.remarks, assumptions]
