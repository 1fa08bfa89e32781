"""For the notebooks on language models: the model in use, and the evaluations that a reader might have run."""

import numpy as np
import pandas as pd

from ..checks import Arm, InputError, whole_number
from ..constraints import KnownReference
from ..files.names import arm_named
from ..instance import Instance


def model_in_use(reference: Arm | None, models: Instance, alpha: float) -> Arm:
    """The model that a reader uses now, or a stand-in if they have named none.

    The stand-in is the third best model, or a better one if no cheaper model could replace that. If none of those
    three can be replaced, it is the most expensive model.

    Args:
        reference: The model's name, or None.
        models: The arms.
        alpha: The share of that model's reward that may be given up.

    Returns:
        The model's name.
    """
    if reference is not None:
        return arm_named(reference, models.names)
    best_first = np.argsort(-models.means, kind="stable")
    for position in reversed(best_first[:3]):
        name = models.names[position]
        replacement = KnownReference(name, alpha).solve(models).optimal
        if models.costs[replacement] < models.costs[position]:
            return name
    return models.names[-1]


def draw_scores(models: Instance, tasks: int, luck: np.random.Generator, evaluations: int = 1) -> np.ndarray:
    """The mean scores that new evaluations might give, if the instance is the truth.

    Where the instance knows its tasks, whole tasks are drawn with replacement, so a hard task is hard for every model.
    Otherwise each model's rewards are drawn on their own.

    Args:
        models: The arms, with rewards from 0 to 1.
        tasks: The tasks a model in each evaluation. If some models ran fewer tasks than others, it is the median.
        luck: The source of random numbers.
        evaluations: How many evaluations to draw.

    Returns:
        A row for each evaluation, and a column for each model, cheapest first. A model that drew no task scores 0.
    """
    tasks = whole_number("tasks", tasks)
    evaluations = whole_number("evaluations", evaluations)
    if models.sigma is not None:
        raise InputError("an evaluation needs rewards from 0 to 1, and these arms are Gaussian")
    if models.origin.tasks is None:
        return _draw_apart(models, tasks, luck, evaluations)
    by_task = models.origin.tasks.pivot(index="task", columns="arm", values="reward")
    return _draw_whole_tasks(by_task[list(models.names)], tasks, luck, evaluations)


def _draw_apart(models: Instance, tasks: int, luck: np.random.Generator, evaluations: int) -> np.ndarray:
    scores = np.empty((evaluations, len(models)))
    for model, (rewards, chances) in enumerate(models.distributions):
        for evaluation in range(evaluations):
            counts = luck.multinomial(tasks, chances)
            scores[evaluation, model] = counts @ rewards / tasks
    return scores


def _draw_whole_tasks(by_task: pd.DataFrame, tasks: int, luck: np.random.Generator, evaluations: int) -> np.ndarray:
    """`by_task` has a row a task and a column a model, and is NaN where that model did not run that task."""
    share_run = by_task.notna().mean().median()
    draws = round(tasks / share_run)  # More than `tasks`, if each model ran only some of them.

    # Tasks with the same outcomes are drawn as one kind, which keeps a large file of passes and fails quick.
    kinds = by_task.value_counts(dropna=False, normalize=True, sort=False)
    outcomes = kinds.index.to_frame()
    rewards = outcomes.fillna(0).to_numpy(float)
    was_run = outcomes.notna().to_numpy(float)

    scores = np.empty((evaluations, by_task.shape[1]))
    for evaluation in range(evaluations):
        counts = luck.multinomial(draws, kinds.to_numpy())
        tasks_run = counts @ was_run
        scores[evaluation] = counts @ rewards / np.maximum(tasks_run, 1)
    return scores
