"""The `research` tool against gpt-researcher, and against one `search-and-read`.

    python -m evals.research.race SITE --peer PYTHON          time and tokens
    python -m evals.research.evidence DATA [--peer PYTHON]    labelled evidence that is cited

PYTHON belongs to an environment with gpt-researcher 0.16.1. Give the peer only loopback:

    unshare -n sh -c 'ip link set lo up; python -m evals.research.race ...'
"""
