"""`Policy`: a rule that can also serve live traffic. To learn the paper, read `rule.py` and skip this file."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from ...use.router import saved_policies
from ...use.router.arm_table import arm_table
from ...use.router.evidence import evidence_table, load_evidence
from ...use.router.server import Server
from ...use.verdicts.decide import live_verdict
from ...use.verdicts.verdict import Verdict
from ..checks import Arm, Block
from .rule import FOREVER as FOREVER
from .rule import Estimates, Index, Rule


class Policy(Rule):
    """A `Rule` that can also be served, asked for a verdict, and saved. Its arguments are those of `Rule`.

    A subclass writes `next_block`, and `start` if it has options or state of its own. It may set `name`, its label in
    results; `variants`, the constraints that it takes; `needs_horizon`; and `allows_gaussian`.
    """

    _replans: ClassVar[bool] = False  # Whether a block may be dropped, because the rule would make up for it.
    _settings = frozenset(["_server"])

    @cached_property
    def _server(self) -> Server:
        return Server(self, self._replans)

    def select(self, exclude: Arm | Iterable[Arm] | None = None) -> Arm:
        """Choose an arm for one request. Earlier pulls need not have been answered.

        Args:
            exclude: Arms to pass over this time, as for a retry or an outage.

        Returns:
            The arm's name.
        """
        with self._server.lock:
            return self.arms[self._server.select(exclude)]

    def update(self, arm: Arm, reward: float) -> None:
        """Report one reward, at any time and in any order. One that was never selected counts too.

        Args:
            arm: The arm's name.
            reward: From 0 to 1, unless the policy has a `sigma`.
        """
        with self._server.lock:
            self._server.update(arm, reward)

    def evidence(self, loaded: bool = True) -> pd.DataFrame:
        """What the policy knows, for `make_policy(evidence=)`. It does not say how many pulls are unanswered.

        Args:
            loaded: Whether to include the evidence that it was started with. Leave that out to pool workers.

        Returns:
            The columns arm, trials and mean, for the arms that have a reward.
        """
        with self._server.lock:
            return evidence_table(self, self._server.loaded, loaded)

    def decide(self, delta: float = 0.01) -> Verdict:
        """The verdict on the rewards so far. It is safe to ask as often as you like.

        Args:
            delta: The risk, as for `mabcs_lib.decide`.

        Returns:
            The verdict. It has a caveat while pulls are unanswered.
        """
        with self._server.lock:
            return live_verdict(self, self._server.loaded, delta)

    def to_frame(self) -> pd.DataFrame:
        """Each arm's pulls, rewards, mean, status and 95% interval (Wilson's). Only `decide` is safe to stop on."""
        with self._server.lock:
            return arm_table(self, self._server.traffic.silent)

    def to_json(self) -> str:
        """The whole policy, random stream included, as text for `policy_from_json`."""
        with self._server.lock:
            return saved_policies.as_json(self, self._server)

    def resume_from(self, saved: dict[str, Any]) -> None:
        """The last step of `policy_from_json`: take over `saved`, the parsed text."""
        saved_policies.resume(self, self._server, saved)

    def start_from(self, evidence: pd.DataFrame) -> None:
        """The last step of `make_policy`: count `evidence`, a table of arm, trials and mean."""
        self._server.loaded = load_evidence(self, evidence)

    # The two steps in which live traffic differs: pulls may be in flight, and arms may be barred.

    def _fill(self, quotas: np.ndarray) -> Block | None:
        return self._server.fill(quotas) if self._server.is_behind() else super()._fill(quotas)

    def _consult(self, choose: Index, estimates: Estimates, quota: int) -> Block:
        if self._server.is_behind():
            return self._server.consult(choose, estimates, quota)
        return super()._consult(choose, estimates, quota)
