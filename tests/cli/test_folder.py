"""`library-add` keeps a folder's documents searchable."""

from pathlib import Path

import pytest


@pytest.fixture
def notes(configure):
    configure()
    (folder := Path("My Notes/sub")).mkdir(parents=True)
    (folder / "plans #1.md").write_text("# Plans\n\nThe cap is 40 seats.")
    (folder.parent / "REFUNDS.TXT").write_text("Refunds take nine days.\r\n", "utf-16")
    return folder.parent.resolve()


def test_running_it_again_brings_the_collection_up_to_date(notes, run):
    assert run("library-add", "My Notes")[:2] == (
        0,
        "my notes: 2 new, 0 changed, 0 unchanged, 0 gone\n",
    )
    url = (notes / "sub/plans #1.md").as_uri()
    assert f"## {url}\n" in run("library-search", "seat cap")[1]
    assert "40 seats" in run("library-search", "--url", url)[1]
    assert "nine days" in run("library-search", "refunds")[1]
    assert "2 unchanged" in run("library-add", "My Notes/")[1]

    (notes / "sub/plans #1.md").write_text("The cap is now 55 seats.")
    (notes / "REFUNDS.TXT").unlink()
    assert "0 new, 1 changed, 0 unchanged, 1 gone" in run("library-add", str(notes))[1]
    out = run("library-search", "seats | refunds")[1]
    assert ("55 seats" in out, "40 seats" in out, "nine days" in out) == (True, False, False)


def test_hidden_files_settings_and_links_stay_out(notes, run):
    for path in (notes / ".draft.md", notes / "keys.json", Path("outside.md")):
        path.write_text("A private zebra.")
    (notes / "link.md").symlink_to(Path("outside.md").resolve())
    (notes / "up").symlink_to(notes.parent)
    assert "2 links, 1 .json" in run("library-add", str(notes))[2]
    assert run("library-search", "--find", "zebra")[1].startswith("No match in 2 pages")


def test_a_bad_file_is_named_and_costs_nothing_else(notes, run):
    (notes / "broken.pdf").write_bytes(b"%PDF-1.7\nnonsense")
    status, out, error = run("library-add", str(notes))
    assert (status, "2 new" in out, "broken.pdf" in error) == (0, True, True)


def test_a_name_is_not_taken_over_and_a_missing_folder_empties_nothing(notes, run):
    run("library-add", str(notes), "--collection", "sub")
    status, _, error = run("library-add", str(notes / "sub"))
    assert (status, "--collection" in error) == (1, True)
    notes.rename("elsewhere")
    with pytest.raises(SystemExit, match="2"):
        run("library-add", str(notes), "--collection", "sub")
    assert "2 pages" in run("library-search")[1]


def test_a_damaged_store_is_named_in_one_line(notes, run, monkeypatch, tmp_path):
    (path := tmp_path / "damaged.db").write_text("Not a database. " * 100)
    monkeypatch.setenv("STORE_URL", f"sqlite:///{path}")
    status, _, errors = run("library-add", "My Notes")
    assert status == 1 and "damaged" in errors.splitlines()[-1]
