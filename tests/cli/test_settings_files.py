import json
import os
import shlex
import sys
import tomllib
from argparse import Namespace
from pathlib import Path

import pytest
from fastmcp import Client
from fastmcp.client.transports import StdioTransport

from researchpack.cli.config import CLIENTS
from researchpack.cli.settings import load_settings
from researchpack.settings import files
from researchpack.store.location import store_location

GIT = "https://git.example/researchpack"
UNRELATED = {
    "ALLOWED_ORIGINS": "*",
    "LOG_LEVEL": "trace",
    "AUTH": "true",
    "TOOLS": "git,docker",
    "PORT": "8080:80",
}


def save(path, **values):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{name}={value}\n" for name, value in values.items()))
    return path


@pytest.fixture
def checkout(monkeypatch, tmp_path):
    """A checkout and a home of the test's own."""
    save(tmp_path / "checkout/providers/direct.py")
    monkeypatch.setattr(files, "CHECKOUT", tmp_path / "checkout")
    monkeypatch.setattr(files, "user_config_path", lambda *_, **__: tmp_path / "config")
    monkeypatch.delenv(files.INSTEAD)
    return tmp_path / "checkout"


def test_each_place_gives_what_those_before_it_lack(checkout, monkeypatch):
    names = ["CALL_TIMEOUT", "STRAGGLER_GRACE", "CACHE_MAX_MB", "SERPER_RATE"]
    monkeypatch.setenv("CALL_TIMEOUT", "1")
    save(Path("named"), **dict.fromkeys(names[:2], 2), CACHE_MAX_MB="")
    save(files.user_file(), **dict.fromkeys(names[:3], 3))
    save(checkout / ".env", **dict.fromkeys(names, 4))
    settings = load_settings(Namespace(env_file="named"))
    assert [getattr(settings, name.lower()) for name in names] == [1, 2, 3, 4]


def test_a_stray_env_file_beside_an_installed_package_is_not_read(checkout):
    (checkout / "providers/direct.py").unlink()
    save(checkout / ".env", LLM_MODEL="theirs")
    assert load_settings(Namespace(env_file=None)).llm_model is None


def test_paths_start_at_the_file_that_holds_them(checkout, monkeypatch):
    monkeypatch.delenv("DATA_DIR")
    save(checkout / ".env", DATA_DIR="./kept", STORE_URL="sqlite:///logs.db")
    settings = load_settings(Namespace(env_file=None)).changed(call_timeout=3)
    assert settings.data_folder == checkout / "kept"
    assert store_location(settings) == checkout / "logs.db"


def test_the_working_folders_env_file_is_used_only_when_named(web, configure, run, monkeypatch):
    configure()
    llm = {name: value for name, value in web.env("llm").items() if name.startswith("LLM_")}
    for name in llm:
        monkeypatch.delenv(name, raising=False)
    save(Path(".env"), **llm)
    command = ("scrape", web.site.page(fact="The cap is 40 seats."), "--extract", "seat cap")
    status, _, hint = run(*command)
    assert (status, hint.count("\n"), "--env-file .env" in hint) == (0, 1, True)
    assert not web.llm.requests
    assert run(*command, "--env-file", ".env")[2] == ""
    assert web.llm.requests
    assert run("--env-file", ".env", *command)[::2] == (0, "")
    assert run(*command, "--env-file", "absent")[::2] == (
        2,
        "researchpack: --env-file: there is no file absent\n",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_another_projects_settings_pass_unremarked(web, configure, run, encoding):
    lines = [f"{name}={value}" for name, value in UNRELATED.items()]
    Path(".env").write_text("\n".join([*lines, "STORE_URL=https://shop.example"]), encoding)
    configure(**UNRELATED)
    assert run("scrape", web.site.page())[::2] == (0, "")
    status, _, error = run("serve")
    assert (status, error.count("\n")) == (2, 1)


@pytest.mark.parametrize(
    ("origin", "source"),
    [
        ({"url": "file:///my%20clone", "dir_info": {}}, "file:///my%20clone"),
        ({"url": GIT, "vcs_info": {"vcs": "git"}}, f"git+{GIT}"),
        ({"url": GIT, "vcs_info": {"vcs": "git", "requested_revision": "v1"}}, f"git+{GIT}@v1"),
        (None, "researchpack"),
    ],
)
def test_under_uvx_the_entry_outlives_uvs_cache(run, monkeypatch, tmp_path, origin, source):
    prefix = save(tmp_path / "uv/CACHEDIR.TAG").parent / "archive-v0/abc"
    installed = save(prefix / "researchpack-1.dist-info/METADATA").parent
    if origin:
        (installed / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(prefix)
    monkeypatch.setenv("UV", "/bin/uv")
    assert "/bin/uv" not in run("config", "cursor")[1]  # `uv run` in a lasting environment
    monkeypatch.setattr(sys, "prefix", str(prefix))
    command = command_in("cursor", run("config", "cursor")[1])
    assert command[:7] == ["/bin/uv", "tool", "run", "--from", source, "researchpack", "serve"]


def command_in(client, entry):
    if client == "claude-code":
        return shlex.split(entry.partition(" -- ")[2])
    parse = tomllib.loads if client == "codex" else json.loads
    key = {"codex": "mcp_servers", "vscode": "servers"}.get(client, "mcpServers")
    server = parse(entry)[key]["researchpack"]
    return [server["command"], *server["args"]]


async def test_every_clients_entry_starts_the_server_with_its_settings_in_any_folder(run):
    named = save(Path("""my "kéys" $HOME\\'s/.env"""), TOOLS="raw-web-search")
    entries = {client: run("config", client, "--env-file", str(named))[1] for client in CLIENTS}
    [(program, *arguments)] = {tuple(command_in(*entry)) for entry in entries.items()}
    assert tomllib.loads(entries["codex"])["mcp_servers"]["researchpack"]["required"]
    assert run("config", "VS Code", "--env-file", str(named))[1] == entries["vscode"]

    project = save(Path("project/.env"), **UNRELATED).parent
    env = {**os.environ, "PORT": "8080:80", "AUTH": "true"}
    transport = StdioTransport(program, arguments, env, str(project), False, Path("stderr"))
    async with Client(transport) as client:
        assert [tool.name for tool in await client.list_tools()] == ["raw-web-search"]
