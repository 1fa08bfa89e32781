"""`Traffic` and its `Delay`, without a policy."""

import pytest

from mabcs_lib.practice.router.traffic import OVERDUE, Traffic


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


def test_a_steady_delay_is_learnt_and_silences_no_arm():
    traffic = Traffic.none_yet(2)
    assert run(traffic, [0, 1] * 1000, lag=300) == []
    assert traffic.delay.longest_wait == 300


def test_pulls_in_flight_are_expected_until_they_are_taken_for_lost():
    traffic = Traffic.none_yet(2)
    run(traffic, [0, 1] * 10)
    run(traffic, [1] * 5, lambda *_: False)
    assert traffic.expected().tolist() == [0, 5]
    run(traffic, [0] * 20)
    assert traffic.expected().tolist() == [0, 0]


def test_an_arm_is_silent_once_it_owes_enough_while_another_answers_and_one_reward_takes_it_back():
    traffic = Traffic.none_yet(2)
    run(traffic, [0, 1] * 200)
    assert run(traffic, [1, 0] * (OVERDUE - 1), lambda arm, t: arm == 0) == []
    assert run(traffic, [1, 0] * OVERDUE, lambda arm, t: arm == 0) == [1] == traffic.silent
    run(traffic, [1])
    assert (traffic.silent, traffic.delay.share) == ([], 1)


def test_an_outage_of_all_grading_silences_no_arm_and_is_forgotten():
    traffic = Traffic.none_yet(2)
    run(traffic, [0, 1] * 50)
    assert run(traffic, [0, 1] * 500, lambda *_: False) == []
    assert traffic.is_oddly_quiet() and traffic.is_overdue(0)
    assert run(traffic, [0, 1]) == [] and traffic.delay.longest_wait > 900
    assert run(traffic, [0, 1] * 250) == [] and traffic.delay.longest_wait < 2
