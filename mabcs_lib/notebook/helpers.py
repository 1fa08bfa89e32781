"""Small helpers for the notebooks: the sizes of their experiments, and computed sentences."""

from collections.abc import Callable

from ..checks import whole_number
from ..prose import wrapped


def ladder(low: float, horizon: float | str, steps: tuple[int, ...] = (1, 3)) -> list[int]:
    """Round horizons for a sweep, such as 1,000, 3,000 and 10,000.

    Args:
        low: The least.
        horizon: The last, which is included even if it is not round.
        steps: The leading digits within each power of ten.

    Returns:
        The horizons, rising.
    """
    last = whole_number("horizon", horizon)
    digits = len(str(last))
    round_numbers = [step * 10**power for power in range(digits) for step in steps]
    shorter = [number for number in round_numbers if low <= number < last]
    return [*shorter, last]


def paper_scale(
    horizon: float | str | None, runs: int | str | None, seed: int | str
) -> Callable[[float, int], dict[str, float | str]]:
    """The size of each of the paper's experiments, unless a reader has set another.

    Args:
        horizon: The reader's horizon, or None.
        runs: The reader's runs, or None.
        seed: The seed.

    Returns:
        A function from the paper's horizon and runs to the arguments `horizon`, `runs` and `seed` of `sweep`.
    """

    def scale(paper_horizon: float, paper_runs: int) -> dict[str, float | str]:
        return {
            "horizon": paper_horizon if horizon is None else horizon,
            "runs": paper_runs if runs is None else runs,
            "seed": seed,
        }

    return scale


def say(*paragraphs: str) -> None:
    """Print conclusions as wrapped plain text, which nbval compares and no front end mistakes for mathematics.

    Args:
        *paragraphs: The text. Its own line breaks are ignored.
    """
    print("\n\n".join(map(wrapped, paragraphs)))


def percent(share: float) -> str:
    """A setting such as α, for a sentence.

    Args:
        share: The setting.

    Returns:
        It as a percentage, not rounded: 0.025 is "2.5%".
    """
    return f"{100 * float(share):g}%"


def share_of(amount: float, usual: float) -> str:
    """How an amount compares with the usual one.

    Args:
        amount: The amount.
        usual: The usual one.

    Returns:
        Words such as "36% lower", which are true whichever is larger.
    """
    if usual == 0:
        return "higher" if amount > 0 else "about the same"
    ratio = amount / usual
    if round(ratio, 2) == 1:
        return "about the same"
    if amount < usual:
        return f"{1 - ratio:.0%} lower"
    return f"{ratio - 1:,.0%} higher"
