import pytest

from researchpack.cli import main


@pytest.fixture
def run(capsys):
    def run(*argv):
        return main(argv), *capsys.readouterr()

    return run
