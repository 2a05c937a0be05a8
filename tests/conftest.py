import json
import os
import shutil
import sys

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from dsh_memory.base.settings import config_path
from dsh_memory.cli import cli as command

from support.agent import Agent
from support.logs import Logs
from support.model_server import ModelServer
from support.notes import Notes

pytest_plugins = ["support.tiers"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def skip_at_git(event, arguments):
    """Skip a test at the point where it starts git. On Windows the event has a line, and elsewhere a list."""
    if event == "subprocess.Popen":
        command = arguments[1]
        if (command.split() if isinstance(command, str) else command)[0] == "git":
            pytest.skip("git is not installed")


if not shutil.which("git"):  # There is none under Wine.
    sys.addaudithook(skip_at_git)


@pytest.fixture
def user_name():
    return "用户"


@pytest.fixture(autouse=True)
def home(tmp_path, user_name, monkeypatch):
    """A new user on a new machine, working in an empty folder named `shop`."""
    home = tmp_path / user_name
    (home / "shop").mkdir(parents=True)
    for name in [*os.environ]:
        if name.startswith(
            ("DSH_", "VAULT_", "XDG_", "OPENAI_", "GIT_", "CLAUDE", "CODEX_", "QWEN_", "PI_", "OPENCODE")
        ) or name in (
            "CI",
            "MEMORY_VAULT",
            "PYTHON",
            "VISUAL",
        ):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.chdir(home / "shop")
    return home


@pytest.fixture
def vault(home):
    return home / ".dsh-memory"


@pytest.fixture
def logs(home):
    return Logs(home / ".dsh" / "sessions", str(home / "shop"))


@pytest.fixture
def notes(vault):
    return Notes(vault)


class Cli:
    def __call__(self, *arguments, code=0, input=None):
        result = CliRunner().invoke(command, [*map(str, arguments)], input=input, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def json(self, *arguments, code=0):
        return json.loads(self(*arguments, "--json", code=code).stdout)

    def descriptions(self, *arguments):
        return sorted(memory["description"] for memory in self.json("list", *arguments))

    def hits(self, *arguments):
        return self.json("recall", *arguments)["hits"]

    def found(self, *arguments):
        return [hit["snippet"] for hit in self.hits(*arguments)]

    def problems(self):
        return "\n".join(self.json("status")["problems"])


@pytest.fixture
def cli():
    return Cli()


@pytest.fixture
def agent(home):
    return Agent(home / "shop")


@pytest.fixture
def config():
    def write(text):
        config_path().parent.mkdir(parents=True, exist_ok=True)
        config_path().write_bytes(text if isinstance(text, bytes) else text.encode())
        return config_path()

    return write


@pytest.fixture
def server():
    server = ModelServer()
    yield server
    server.close()


@pytest.fixture
def model(server, monkeypatch):
    """The scripted server, named as the user's endpoint."""
    monkeypatch.setenv("DSH_MEMORY_MODEL_URL", f"{server.url}/v1")
    monkeypatch.setenv("DSH_MEMORY_MODEL", "scripted")
    return server
