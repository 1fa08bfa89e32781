"""The estimates of `Traffic` that a router does not show. `test_server.py` has the rest."""

import pytest

from mabcs_lib.practice.router.traffic import Traffic


def run(traffic, arms, answered=lambda arm, t: True, lag=0):
    """Send these arms in turn, as a server would. Returns the arms that were called silent."""
    called = []
    for t, arm in enumerate(arms):
        called += traffic.review()
        traffic.send(arm)
        if t >= lag and answered(arms[t - lag], t - lag):
            traffic.answer(arms[t - lag])
    return called


def test_with_every_reward_at_once_nothing_is_in_flight():
    traffic = Traffic.none_yet(2)
    assert run(traffic, [0, 1, 1] * 100) == []
    assert (traffic.delay.share, traffic.delay.longest_wait, traffic.expected().tolist()) == (1, 0, [0, 0])


def test_the_share_is_that_of_recent_pulls():
    traffic = Traffic.none_yet(1)
    run(traffic, [0] * 1000, lambda arm, t: t % 10 == 9)
    assert traffic.delay.share == pytest.approx(0.1)
    run(traffic, [0] * 1000, lambda arm, t: t % 2)
    assert traffic.delay.share == pytest.approx(0.5, abs=0.001)


def test_pulls_in_flight_are_expected_until_they_are_taken_for_lost():
    traffic = Traffic.none_yet(2)
    run(traffic, [0, 1] * 10)
    run(traffic, [1] * 5, lambda *_: False)
    assert traffic.expected().tolist() == [0, 5]
    run(traffic, [0] * 20)
    assert traffic.expected().tolist() == [0, 0]
