"""What a message offers for a header that lacks a column. Each remedy is pasted as the message has it."""

import pytest

import mabcs_lib as mabcs
from tests.files.helpers import CLEAN_LOG, COSTS, SHEET

ONE_ARM = mabcs.Instance([0.5], [2], "a", trials=[2])


def refusal(load, text, **options):
    with pytest.raises(ValueError) as caught:
        load(text, **options)
    return str(caught.value)


def remedy(message, blank=None, **variables):
    """The keywords that end a message, with any blank filled in."""
    return eval(f"dict({message.rpartition('as in ')[2].replace('your column', str(blank))})", variables)


@pytest.mark.parametrize(
    ("header", "row", "role", "candidates"),
    [
        ("model,score,input_cost,output_cost,total_cost", "a,{},1,1,2", "cost", "input_cost output_cost total_cost"),
        ("provider,model,score,usd", "x,a,{},2", "arm", "provider model"),
        ("model,success,score,usd", "a,1,{},2", "reward", "success score"),
        ("model,correct_answer,is_correct,usd", "a,yes,{},2", "reward", "correct_answer is_correct"),
        ("provider,name,score,usd", "x,a,{},2", "arm", "provider name"),
    ],
)
def test_columns_that_all_look_the_part_are_listed_and_none_is_chosen(load, header, row, role, candidates):
    text = f"task_id,{header}\n1,{row.format(1)}\n2,{row.format(0)}\n"
    message = refusal(load, text)
    assert f"For {role}, see which of {candidates.split()} is right" in message and f"{role}='your column'" in message
    assert load(text, **remedy(message, candidates.split()[-1])) == ONE_ARM


def test_a_total_cost_is_offered_only_where_a_row_is_known_to_be_one_task(load):
    text = "task_id,model,score,total_cost\n1,a,1,2\n2,a,0,2\n"
    assert load(text, **remedy(refusal(load, text))) == ONE_ARM
    assert refusal(load, "model,score,total_cost\na,0.5,4\n").endswith("cost='your column'")


@pytest.mark.parametrize("costs", ["input_cost", "input_cost,total_cost", "prompt_cost,completion_cost"])
def test_a_part_of_the_cost_is_never_offered(load, costs):
    message = refusal(load, f"arm,reward,{costs}\n")
    assert message.endswith("cost='your column'") and "add up any parts" in message


@pytest.mark.parametrize("rows", ["a,0.5,2\n", "a,0.5,2\nb,0.6,2\n"])
@pytest.mark.parametrize("title", ["", "Results\n"])
def test_a_row_that_has_a_priced_arm_is_not_taken_for_the_header(load, rows, title):
    text, costs = f"{title}model,accuracy,n\n{rows}", {row[0]: 2 for row in rows.split()}
    message = refusal(load, text, costs=costs)
    assert "It is 'model,accuracy,n'" in message
    assert load(text, costs=costs, **remedy(message)).trials[0] == 2


def test_a_title_that_speaks_of_models_and_scores_does_not_hide_a_sheet(load):
    assert load(f"Our models, by score,\n{SHEET.to_csv(index=False)}", costs=COSTS) == CLEAN_LOG


@pytest.mark.parametrize("first", ["question", "task", "name", ""])
def test_a_sheet_without_prices_is_told_to_give_them(load, first):
    text = SHEET.rename(columns={"name": first}).to_csv(index=False)
    message = refusal(load, text)
    assert message.endswith("as in costs={'007': price, 'large': price}") and "your column" not in message
    assert load(text, **remedy(message, price=1)).means.tolist() == CLEAN_LOG.means.tolist()


def test_every_role_that_is_lacking_is_in_the_remedy_with_a_blank_where_none_looks_the_part(load):
    text = "Modèle;Score;n;Prix\na;0,5;2;2\n"
    message = refusal(load, text)
    assert message.endswith("as in arm='your column', mean='Score', cost='your column', trials='n'")
    assert load(text, **remedy(message) | {"arm": "Modèle", "cost": "Prix"}) == ONE_ARM


def test_a_log_without_ids_gets_there_in_two_remedies(load):
    text = "model,score,usd\na,1,2\na,0,2\n"
    first = remedy(refusal(load, text))
    assert load(text, **first | remedy(refusal(load, text, **first))) == ONE_ARM


def test_a_count_of_passes_needs_only_its_trials(load):
    text = "arm,successes,total,cost\na,1,2,2\n"
    assert load(text, **remedy(refusal(load, text))) == ONE_ARM


@pytest.mark.parametrize(("label", "offered"), [("n", "n"), ("Samples", "Samples"), ("size", "your column")])
def test_a_verdict_without_trials_offers_the_files_own_column(load, label, offered):
    text = f"arm,mean,{label},cost\na,0.5,2,2\n"
    with pytest.raises(ValueError, match=f"trials='{offered}'$") as caught:
        mabcs.decide(load(text), mabcs.SubsidizedBest(0.1))
    assert load(text, **remedy(str(caught.value), label)) == ONE_ARM
