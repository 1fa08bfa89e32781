import pytest

import mabcs_lib as mabcs
from tests.files.helpers import COSTS, SHEET


def test_costs_override_a_column_and_arms_can_be_left_out(load):
    text = "arm,mean,cost\na,0.5,N/A\nb,0.6,2\nc,0.7,n/a\nd,0.8,3\n"
    with pytest.raises(ValueError, match=r"\['a', 'c'\].*exclude=\['a', 'c'\]"):
        load(text)
    assert load(text, costs={"a": 9, "b": 1}, exclude=["c"]) == mabcs.Instance([0.5, 0.6, 0.8], [9, 1, 3], "abd")
    assert mabcs.Instance.from_frame(SHEET, costs=COSTS, exclude="large").names == ("007",)


def test_a_name_that_matches_no_arm_is_refused(load):
    text = "arm,mean,cost\ngpt-4o-mini,0.5,1\nnew,0.6,2\n"
    with pytest.raises(ValueError, match=r"exclude has \['gpt4o-mini'\].*\['gpt-4o-mini', 'new'\]"):
        load(text, exclude=["gpt4o-mini"])
    with pytest.raises(ValueError, match=r"costs has \['gpt4o-mini'\]"):
        load(text, costs={"gpt4o-mini": 9, "new": 3})
    with pytest.raises(ValueError, match=r"exclude has \['Large'\]"):
        mabcs.Instance.from_frame(SHEET, costs=COSTS, exclude="Large")
    assert load(text, costs={"gpt-4o-mini": 9, "new": 3, "retired": 1}).costs.tolist() == [3, 9]


@pytest.mark.parametrize(("name", "twin"), [("big model", "big\xa0model"), ("caf\xe9", "cafe\u0301")])
def test_a_spelling_that_looks_the_same_makes_no_second_arm(load, name, twin):
    log = load(f"arm,reward\n{twin},1\n{name},0\n", costs={name: 2})
    assert (log.names, log.means.tolist()) == ((name,), [0.5])


def test_one_model_under_two_cases_is_refused(load):
    with pytest.raises(ValueError, match="'mini' is repeated"):
        load("arm,reward,cost\nMini,1,1\nmini,0,1\n")


def test_names_stay_text(load):
    names = ["NA", "007", "None", "1e3", "$5_a$", "TRUE"]
    assert list(load("arm,mean,cost\n" + "".join(f"{name},0.5,1\n" for name in names)).names) == names
