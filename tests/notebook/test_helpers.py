from mabcs_lib.notebook import percent, share_of


def test_words_for_shares_are_true_either_way():
    words = [share_of(*pair) for pair in ((64, 100), (599, 100), (1, 0), (0, 0), (100.2, 100))]
    assert words == ["36% lower", "499% higher", "higher", "about the same", "about the same"]
    assert [percent(0.025), percent("0.1")] == ["2.5%", "10%"]
