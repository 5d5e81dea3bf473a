from researchpack.passages.rank_fusion import reciprocal_rank_fusion


def test_agreement_outweighs_a_first_place():
    assert reciprocal_rank_fusion(["ab", "cb"]) == ["b", "a", "c"]


def test_an_item_counts_once_in_a_ranking():
    assert reciprocal_rank_fusion(["abbb", ""]) == ["a", "b"]
