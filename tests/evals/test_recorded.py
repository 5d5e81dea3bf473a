import json

import pytest

from evals.recorded import main

HIT = {"url": "https://a.org/", "title": "A page", "content": "Some words."}


@pytest.mark.parametrize(
    ("service", "status", "body", "holds"),
    [
        ("tavily", 200, {"results": [HIT]}, True),
        ("tavily", 429, {"detail": {"error": "Slow down."}}, True),
        ("tavily", 200, {"results": [{"url": HIT["url"], "name": "A renamed field"}]}, False),
        ("tavily", 200, {"hits": [HIT]}, False),
        ("unknown", 200, {}, False),
    ],
)
def test_a_recording_holds_only_if_it_comes_through_whole(tmp_path, service, status, body, holds):
    (tmp_path / service).mkdir()
    (tmp_path / service / "one.json").write_text(json.dumps({"status": status, "body": body}))
    assert main(tmp_path) is holds
