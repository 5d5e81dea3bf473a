from researchpack.passages import models


def test_fetching_models_says_what_is_wrong(configure, run, monkeypatch, tmp_path):
    configure(rerank_model=str(tmp_path))
    if models.has_extra():
        status, _, error = run("index", "--models")
        assert (status, "holds no tokenizer.json" in error) == (1, True)
    monkeypatch.setattr(models, "_EXTRA", ("no_such_package",))
    status, _, error = run("index", "--models")
    assert (status, "researchpack[embeddings]" in error) == (2, True)
