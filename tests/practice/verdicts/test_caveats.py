"""What a verdict rests on: evaluations that mislead, and fair ones that must not be mistaken for them."""

import math
import re
from collections import deque

import numpy as np
import pandas as pd
import pytest

import mabcs_lib as mabcs
from tests.helpers import ROOT, words
from tests.practice.verdicts.helpers import COSTS, routed_log, rows

BEST = mabcs.SubsidizedBest(0.1)
EVERY_KIND = [mabcs.SubsidizedBest(0.05), BEST, mabcs.KnownReference("main", 0.1), mabcs.FixedThreshold(0.7)]


def fair_log(tasks=4000, seed=0):
    return pd.concat([rows(arm, np.full(tasks, 0.85), seed) for arm in COSTS], ignore_index=True)


def loaded(log, **options):
    return mabcs.Instance.from_frame(log, **{"costs": COSTS} | options)


def assert_withheld(verdict, *phrases):
    is_reference = (verdict.table["arm"] == getattr(verdict.constraint, "reference", None)).tolist()
    assert verdict.withheld and not verdict.certain and verdict.trials_needed == math.inf
    assert verdict.table["safe"].tolist() == is_reference
    assert (verdict.table["worst_loss"] < 1).tolist() == is_reference
    assert verdict.to_test == list(verdict.arms) and verdict.next_run.empty
    assert verdict.table["one_look_loss"].equals(verdict.table["worst_loss"])
    assert [phrase for phrase in phrases if phrase not in " ".join(verdict.caveats)] == []
    assert verdict.arm == getattr(verdict.constraint, "reference", None)
    assert words(verdict).startswith("The verdict is withheld. ")
    assert not re.search("stop testing|Use (cheap|main)|less than", words(verdict))


EASY_HALF = pd.concat([rows("cheap", np.full(2000, 0.8)), rows("main", np.repeat([0.99, 0.5], 2000))])


@pytest.mark.parametrize("constraint", EVERY_KIND, ids=str)
@pytest.mark.parametrize("options", [{"task": "task"}, {}])
def test_an_arm_that_ran_only_the_easy_tasks(constraint, options):
    assert_withheld(
        mabcs.decide(loaded(EASY_HALF, **options), constraint), "cheap ran 2,000 of 4,000", "main scores 0.99"
    )


def test_a_few_blank_ids_do_not_hide_the_tasks():
    log = EASY_HALF.assign(task=EASY_HALF["task"].mask(EASY_HALF["task"] < 3))
    assert_withheld(mabcs.decide(loaded(log), BEST), "cheap ran 2,000 of 4,003")


def test_failures_that_are_left_ungraded():
    log = pd.concat([rows("cheap", np.full(3000, 2 / 3)).replace({"reward": {0: np.nan}}), rows("main", [0.9] * 3000)])
    missing = log["reward"].isna().sum()
    for options in ({}, {"task": "task"}):
        assert_withheld(mabcs.decide(loaded(log, **options), BEST), f"{missing:,} of 6,000 rows", "score them 0")
    fixed = mabcs.decide(loaded(log.fillna(0), task="task"), BEST)
    assert (fixed.arm, fixed.certain, fixed.caveats) == ("main", True, [])


def test_retries_that_stop_at_a_success():
    tries = pd.concat(
        rows(arm, [mean] * 2000, seed) for arm, mean in [("cheap", 0.5), ("main", 0.8)] for seed in range(3)
    )
    earlier_successes = tries.groupby(["arm", "task"])["reward"].cumsum() - tries["reward"]
    verdict = mabcs.decide(loaded(tries[earlier_successes == 0], task="task"), mabcs.FixedThreshold(0.55))
    assert_withheld(verdict, "unequal numbers of tries", "retried")
    epochs = mabcs.decide(loaded(tries, task="task"), mabcs.FixedThreshold(0.65))
    assert (epochs.arm, epochs.certain, epochs.caveats) == ("main", True, [])


@pytest.mark.parametrize("column", ["task", "Task_ID", "id", "question_id", "doc_id", "prompt", "question", "problem"])
@pytest.mark.parametrize("is_sheet", [False, True])
def test_a_few_tasks_tried_many_times_in_a_column_that_was_not_named(column, is_sheet, tmp_path):
    table = fair_log(2000)
    if is_sheet:
        table = table.pivot(index="task", columns="arm", values="reward").reset_index()
    table.assign(task=table["task"] % 20).rename(columns={"task": column}).to_csv(tmp_path / "my.csv", index=False)
    assert_withheld(mabcs.decide(mabcs.load_instance(tmp_path / "my.csv", costs=COSTS), BEST), f"task={column!r}")
    named = mabcs.decide(mabcs.load_instance(tmp_path / "my.csv", costs=COSTS, task=column), BEST)
    assert (named.trials.tolist(), named.caveats) == ([20, 20], [])


@pytest.mark.parametrize(
    ("column", "is_shared", "paired"), [("task_id", 1, 1), ("id", 1, 1), ("id", 0, 0), ("x", 1, 0)]
)
def test_a_column_of_tasks_that_does_not_repeat_is_found_unasked(column, is_shared, paired):
    log = fair_log() if is_shared else fair_log().assign(task=range(8000))
    verdict = mabcs.decide(loaded(log.rename(columns={"task": column})), BEST)
    assert verdict.certain and not verdict.caveats and "you can stop testing" in words(verdict)
    assert verdict.paired == paired


def test_a_few_repeats_are_tries_only_once_the_reader_says_so():
    log = pd.concat([fair_log(), fair_log(100, seed=1)])
    log.insert(0, "request_id", range(len(log)))
    assert_withheld(mabcs.decide(loaded(log), BEST), "100 of the 4,100 rows of cheap repeat")
    verdict = mabcs.decide(loaded(log, task="task"), BEST)
    assert verdict.paired and not verdict.withheld and verdict.trials.tolist() == [4000, 4000]


@pytest.mark.parametrize("constraint", EVERY_KIND, ids=str)
def test_categories_are_found_unasked(constraint, tmp_path):
    routed_log().to_csv(tmp_path / "my.csv", index=False)
    assert_withheld(mabcs.decide(mabcs.load_instance(tmp_path / "my.csv"), constraint), "faq is 90.0% of the tasks")


@pytest.mark.parametrize("options", [{}, {"task": "task"}, {"task": "task", "category": "category"}])
def test_ids_that_restart_in_each_category_are_other_tasks(options):
    parts = []
    for arm, category, tasks, passes in [("cheap", "faq", 2000, 9), ("cheap", "legal", 300, 4)]:
        for name, tenths in [(arm, passes), ("main", 9)]:
            scores = np.arange(tasks) % 10 < tenths
            parts.append(pd.DataFrame({"task": range(tasks), "category": category, "arm": name, "reward": scores}))
    verdict = mabcs.decide(loaded(pd.concat(parts), **options), BEST)
    assert verdict.paired and verdict.trials.tolist() == [2300, 2300] and not verdict.caveats
    assert 1 - verdict.means[0] / verdict.means[1] == pytest.approx(0.072, abs=0.0005)


@pytest.mark.parametrize(("blank", "suffix"), [(None, "csv"), ("#DIV/0!", "xlsx")])
def test_timeouts_left_blank_in_nine_rows_of_a_hundred(blank, suffix, tmp_path):
    log = fair_log(5000).astype({"reward": object})
    log.loc[:449, "reward"] = blank
    (log.to_csv if suffix == "csv" else log.to_excel)(tmp_path / f"my.{suffix}", index=False)
    assert_withheld(mabcs.decide(mabcs.load_instance(tmp_path / f"my.{suffix}", costs=COSTS), BEST), "450 of 10,000")


@pytest.mark.parametrize("options", [{}, {"task": "task"}])
@pytest.mark.parametrize("stale", [4000, 3900])
def test_a_stale_zero_before_the_grades_of_a_resumed_run(stale, options):
    log = pd.concat([rows("main", np.zeros(stale)), fair_log()])
    assert_withheld(mabcs.decide(loaded(log, **options), BEST), "rows a task")


def test_a_row_for_each_task_and_metric():
    accuracy = pd.concat([rows("cheap", np.full(1000, 0.6)), rows("main", np.full(1000, 0.9))])
    log = pd.concat([accuracy, *[accuracy.assign(reward=1)] * 3])
    assert_withheld(mabcs.decide(loaded(log), BEST), "task='task'")
    assert_withheld(mabcs.decide(loaded(log, task="task"), BEST), "1.000 in the last", "metrics")


def test_an_instance_from_a_saved_result_has_no_verdict_and_no_chances(tmp_path):
    mabcs.save_results(mabcs.simulate(loaded(EASY_HALF), BEST, "pe-cs", 10, runs=1), tmp_path / "result.parquet")
    swept = mabcs.sweep_settings(mabcs.sweep(loaded(EASY_HALF), BEST, "pe-cs", 10, runs=1))["instances"][0]
    for instance in (mabcs.load_results(tmp_path / "result.parquet").instance, swept):
        assert_withheld(mabcs.decide(instance, BEST), "Use the log")
        with pytest.raises(ValueError, match="withheld"):
            mabcs.bootstrap_optimal_arm(instance, BEST)
    with pytest.raises(ValueError, match="resamples"):
        mabcs.bootstrap_optimal_arm(loaded(fair_log()), BEST, resamples=1e10)


def swe_bench_resamples(count, tries, graded):
    """Logs of resampled tasks. A task's other tries are flipped at random, one in ten."""
    sheet = pd.read_csv(ROOT / "data" / "swe-bench-tasks.csv").iloc[:, 2:].to_numpy()
    rng = np.random.default_rng(0)
    for _ in range(count):
        outcomes = np.repeat(rng.choice(sheet, 500)[..., None], tries, axis=2)
        if tries > 1:
            outcomes = outcomes ^ (rng.random(outcomes.shape) < 0.1)
        task, arm, _ = np.indices(outcomes.shape).reshape(3, -1)
        reward = np.where(rng.random(len(task)) < graded, outcomes.ravel(), np.nan)
        log = pd.DataFrame({"task": task, "arm": arm, "reward": reward, "cost": arm + 1})
        yield mabcs.Instance.from_frame(log, **{"task": "task"} if tries > 1 else {})


@pytest.mark.parametrize(("tries", "graded"), [(5, 1), (1, 0.8), (5, 0.8)])
def test_swe_bench_with_five_tries_or_a_fifth_ungraded_is_not_withheld(tries, graded):
    assert not any(mabcs.decide(log, BEST).withheld for log in swe_bench_resamples(5, tries, graded))


LIVE_MEANS = {"a": 0.4, "b": 0.85, "c": 0.9}
LIVE_KINDS = [BEST, mabcs.KnownReference("c", 0.1), mabcs.FixedThreshold(0.8)]


def looks_with_late_failures(name, constraint, seed, every):
    policy = mabcs.make_policy(name, {"a": 1, "b": 4, "c": 20}, constraint, 10_000, seed)
    rng, due = np.random.default_rng(seed), deque()
    for t in range(1, 1501):
        arm = policy.select()
        if rng.random() < LIVE_MEANS[arm]:
            policy.update(arm, 1)
        else:
            due.append((t + 500, arm))
        if due and due[0][0] <= t:
            policy.update(due.popleft()[1], 0)
        if t % every == 0:
            yield policy.decide()


@pytest.mark.parametrize("seed", range(3))
def test_failures_that_come_late_never_make_cs_lucb_certain_of_the_poor_arm(seed):
    assert not any(look.certain and look.arm == "a" for look in looks_with_late_failures("cs-lucb", BEST, seed, 5))


@pytest.mark.parametrize(("name", "constraint"), [(n, c) for c in LIVE_KINDS for n in mabcs.policies_for(c)], ids=str)
def test_failures_that_come_late_always_give_a_caveat(name, constraint):
    for look in looks_with_late_failures(name, constraint, 0, 300):
        assert "pulls are unanswered" in look.caveats[0] and "only some" in look.caveats[0]
        assert "stop testing" not in words(look)


def test_loaded_evidence_does_not_count_toward_the_share_answered():
    known = pd.DataFrame({"arm": ["cheap"], "trials": [10_000], "mean": [0.9]})
    policy = mabcs.make_policy("cs-lucb", COSTS, BEST, evidence=known)
    for request in range(800):
        arm = policy.select(exclude=list(COSTS)[request % 2])
        if request % 4 < 2:
            policy.update(arm, 0.9)
    verdict = policy.decide()
    assert not verdict.withheld and verdict.caveats[0].startswith("400 of 800 pulls")


def test_gaps_that_fall_at_random_may_be_certain_with_a_caveat():
    log, rng = fair_log(60_000), np.random.default_rng(1)
    sparse = log.assign(reward=log["reward"].where(rng.random(len(log)) < 0.05))
    assert mabcs.decide(loaded(sparse), BEST).certain
    sampled = mabcs.decide(loaded(sparse.drop(columns="task")), BEST)
    assert sampled.certain and len(sampled.caveats) == 1 and "stop testing" not in words(sampled)
    halved = mabcs.decide(loaded(log[(log["arm"] == "main") | (rng.random(len(log)) < 0.5)], task="task"), BEST)
    assert halved.certain and len(halved.caveats) == 1 and "stop testing" not in words(halved)


@pytest.mark.slow
def test_fair_logs_with_random_gaps_are_seldom_withheld():
    rng, withheld = np.random.default_rng(0), []
    for _ in range(250):
        tasks, arms = rng.integers(30, 600), rng.integers(2, 7)
        log = pd.DataFrame({"task": np.tile(np.arange(tasks), 2 * arms), "arm": np.arange(arms).repeat(2 * tasks)})
        chances = rng.beta(2, 1, tasks)[log["task"]] ** rng.uniform(0.2, 2, arms)[log["arm"]]
        log["reward"] = np.where(rng.random(len(log)) < rng.uniform(0.3, 1), rng.random(len(log)) < chances, np.nan)
        was_run = rng.random((tasks, arms)) < rng.uniform(0.4, 1, arms)
        log = log[was_run[log["task"], log["arm"]]].assign(cost=log["arm"] + 1)
        verdict = mabcs.decide(mabcs.Instance.from_frame(log, task="task"), BEST)
        assert verdict.caveats
        withheld.append(verdict.withheld)
    assert np.mean(withheld) < 0.01


@pytest.mark.parametrize("unknown", [0, np.nan])
@pytest.mark.parametrize("priced", [0, 3, 1999])
def test_an_arm_that_a_log_leaves_unpriced_is_refused_unless_its_price_is_given(unknown, priced):
    log = fair_log().assign(cost=np.repeat([1, unknown, 5], [priced, 4000 - priced, 4000]))
    with pytest.raises(ValueError, match=r"\['cheap'\], price them with costs="):
        loaded(log, costs=None)
    assert loaded(log, costs={"cheap": 0}).costs.tolist() == [0, 5]


def test_an_arm_after_the_reference_raises_no_caveat():
    log = pd.concat([fair_log(), rows("largest", [0.5] * 1000).replace({"reward": {0: np.nan}})])
    arms = loaded(log, costs=COSTS | {"largest": 9}, task="task")
    assert mabcs.decide(arms, BEST).withheld and not mabcs.decide(arms, mabcs.KnownReference("main", 0.1)).caveats
    arms = loaded(
        pd.concat([fair_log(), *[rows("largest", [0.5] * 10)] * 2]), costs=COSTS | {"largest": 9}, task="task"
    )
    assert mabcs.decide(arms, BEST).withheld and not mabcs.decide(arms, mabcs.KnownReference("main", 0.1)).caveats


def test_close_means_get_enough_digits():
    arms = mabcs.Instance([0.9995, 0.9999], [1, 5], trials=[10**6] * 2)
    verdict = mabcs.decide(arms, mabcs.SubsidizedBest(0.0001))
    assert "its mean is 0.9999, against a threshold of 0.9998." in words(verdict)
    assert "its mean is 0.9995," in words(mabcs.decide(arms, BEST))


def test_evidence_whose_verdict_would_be_withheld_is_refused():
    for log, cause in [(EASY_HALF, "2,000 of 4,000"), (routed_log(), "faq")]:
        with pytest.raises(ValueError, match=f"refused. The verdict is withheld.*{cause}"):
            mabcs.make_policy("cs-imed", COSTS, BEST, evidence=loaded(log))
    assert mabcs.make_policy("cs-imed", COSTS, BEST, evidence=loaded(fair_log())).received.tolist() == [4000, 4000]


def test_one_lost_row_among_tries_that_nearly_all_pass_withholds_nothing():
    log = pd.concat(rows(f"arm {arm}", [0.97] * 300, 5 * arm + epoch) for arm in range(8) for epoch in range(5))
    log = log.reset_index(drop=True).assign(cost=1)
    log.loc[(log["arm"] == "arm 0") & (log["task"] == 0), "reward"] = 0
    verdict = mabcs.decide(mabcs.Instance.from_frame(log.drop(0), task="task"), BEST)
    assert len(verdict.caveats) == 1 and not verdict.withheld


def test_rewards_that_all_come_late_are_waited_for_and_not_called_biased():
    policy, rng = mabcs.make_policy("cs-lucb", {"a": 1, "b": 4, "c": 20}, BEST), np.random.default_rng(0)
    due, withheld = deque(), []
    for t in range(1500):
        due.append(policy.select())
        if len(due) > 200:
            arm = due.popleft()
            policy.update(arm, rng.random() < LIVE_MEANS[arm])
        if t % 25 == 0 and (verdict := policy.decide()).withheld:
            withheld.append(words(verdict))
    assert withheld and all("Wait for" in text and "bias" not in text and "Mend" not in text for text in withheld)


def test_a_policy_says_that_its_evidence_is_not_compared_task_by_task():
    policy = mabcs.make_policy("cs-imed", COSTS, BEST, evidence=loaded(fair_log(200), task="task"))
    assert "not compared task by task" in words(mabcs.policy_from_json(policy.to_json()).decide())
    assert "task by task" not in words(mabcs.make_policy("cs-imed", COSTS, BEST).decide())


def test_categories_show_routing():
    log = fair_log().assign(kind=["easy"] * 6000 + [None] * 2000)
    unpaired = log.drop(columns="task")
    assert_withheld(mabcs.decide(loaded(unpaired, category="kind"), BEST), "(blank) is 0.0%, but 50.0%")
    assert not mabcs.decide(loaded(unpaired), BEST).caveats
    assert not mabcs.decide(loaded(unpaired.assign(kind=log["task"] % 7), category="kind"), BEST).caveats


@pytest.mark.parametrize("kinds", [8, 24, 57])
def test_an_arm_that_got_only_half_of_many_categories(kinds):
    log = fair_log(1000)
    category = log["task"] % np.where(log["arm"] == "cheap", kinds // 2, kinds)
    verdict = mabcs.decide(loaded(log.assign(category=category).drop(columns="task")), BEST)
    assert_withheld(verdict, "met different kinds of task")


def test_a_category_that_one_arm_never_ran_is_named_though_the_arms_are_paired():
    log = fair_log(400)
    log = log.assign(reward=log["task"] % 10 > 0, category=np.where(log["task"] < 200, "easy", "hard"))
    verdict = mabcs.decide(loaded(log[(log["arm"] == "main") | (log["task"] < 200)]), BEST)
    assert verdict.paired
    assert_withheld(verdict, "hard is 0.0%, but 50.0%")


def test_an_arm_that_has_no_row_for_the_tasks_that_the_other_fails():
    log = fair_log(400)
    log = log.assign(reward=log["task"] >= 24)[(log["arm"] == "main") | (log["task"] >= 120)]
    assert_withheld(mabcs.decide(loaded(log), BEST), "main scores 1.000 on the 280", "0.940 on all")


@pytest.mark.parametrize(("arm", "lacks", "may_stop"), [("cheap", 40, True), ("cheap", 41, False), ("main", 999, True)])
def test_only_small_gaps_in_the_advised_arm_allow_stopping(arm, lacks, may_stop):
    log = fair_log()
    verdict = mabcs.decide(loaded(log[(log["arm"] != arm) | (log["task"] >= lacks)]), BEST)
    assert (verdict.arm, verdict.certain) == ("cheap", True)
    assert ("you can stop testing" in words(verdict)) == ("as advised" in words(verdict)) == may_stop


def test_without_tasks_stopping_has_a_condition_unless_a_router_gave_out_the_pulls():
    arms = loaded(fair_log().drop(columns="task"))
    assert "if the arms were given their tasks at random: then you can stop" in words(mabcs.decide(arms, BEST))
    assert "1%: you can stop testing." in words(mabcs.decide(loaded(fair_log()), BEST))
    assert "1%: you can stop testing." in words(mabcs.make_policy("cs-lucb", COSTS, BEST, evidence=arms).decide())


THEIRS = {"arm": "model", "task": "id", "reward": "score", "cost": "usd"}  # A remedy must use the reader's own names.


def pasted(verdict, log):
    """The table that each line of pandas in the caveats makes of the log."""
    text = " ".join(verdict.caveats)
    variables = {"log": log}
    if grouping := re.search(r"by = .*?\)", text):
        exec(grouping[0], variables)
    return [eval(line, variables) for line in re.findall(r": ((?:by|log)[.\[].*?)\.(?: |$)", text)]


@pytest.mark.parametrize("is_named", [False, True])
def test_an_agents_calls_are_withheld_with_lines_of_pandas_that_work(is_named):
    tasks = fair_log(300).assign(cost=np.repeat([0.002, 0.006], 300))
    tasks = tasks.assign(category=tasks["task"] // 150, task=tasks["task"] % 150)
    log = tasks.loc[tasks.index.repeat(np.repeat([35, 7], 300))].rename(columns=THEIRS)
    columns = {role: label for role, label in THEIRS.items() if is_named or role != "task"}
    verdict = mabcs.decide(loaded(log, costs=None, **columns), BEST)
    assert_withheld(verdict, "cheap has 35 rows a task, but main has 7")
    readings = [loaded(table, costs=None, **columns) for table in pasted(verdict, log)]
    assert [reading.names for reading in readings] == [("main", "cheap"), ("cheap", "main"), ("cheap", "main")]
    assert readings[0].costs == pytest.approx([0.042, 0.07]) and readings[0].trials.tolist() == [300, 300]
    assert not any(mabcs.decide(reading, BEST).caveats for reading in readings)


def test_ungraded_rows_get_lines_of_pandas_that_work():
    log = fair_log().assign(cost=1)
    log = log.assign(reward=log["reward"].mask(log.index < 400)).rename(columns=THEIRS)
    scored, dropped = (loaded(table, **THEIRS) for table in pasted(mabcs.decide(loaded(log, **THEIRS), BEST), log))
    assert (scored.trials.tolist(), dropped.trials.tolist()) == ([4000, 4000], [3600, 4000])
    assert not mabcs.decide(scored, BEST).withheld and not mabcs.decide(dropped, BEST).withheld


def rate_limited(arm, cost):
    log = fair_log().assign(cost=np.repeat([1.0, 5.0], 4000))
    log.loc[(log["arm"] == arm) & (log["task"] % 10 < 3), ["reward", "cost"]] = (0, cost)
    return log.rename(columns=THEIRS)


@pytest.mark.parametrize("cost", [0, np.nan])
@pytest.mark.parametrize("costs", [None, COSTS])
def test_failed_calls_at_no_cost_are_withheld_unless_they_are_the_cheapest_arms(cost, costs):
    def decided(log):
        return mabcs.decide(loaded(log, costs=costs, **THEIRS), mabcs.KnownReference("main", 0.1))

    log = rate_limited("main", cost)
    assert_withheld(decided(log), "main scores 0.000 on its 1,200 rows that have no cost")
    (dropped,) = pasted(decided(log), log)
    assert decided(dropped).trials.tolist() == [4000, 2800] and not decided(dropped).withheld
    assert not decided(rate_limited("main", 5)).caveats
    own_failures = decided(rate_limited("cheap", cost))
    assert (own_failures.arm, own_failures.certain, own_failures.caveats) == ("main", True, [])


@pytest.mark.parametrize("name", ["cs-lucb", "pe-cs"])
def test_a_cheap_arm_that_leaves_nine_pulls_in_a_hundred_unanswered(name):
    router, rng = mabcs.make_policy(name, COSTS, BEST, 30_000, seed=0), np.random.default_rng(0)
    for luck in rng.random(30_000):
        arm = router.select()
        if arm == "main" or luck < 0.91:  # Those that are lost are failures.
            router.update(arm, luck < (0.9 if arm == "main" else 0.78))
    assert_withheld(router.decide(), "cheap has a reward for 91%")
