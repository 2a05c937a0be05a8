"""The package as users get it: from a wheel or a git URL, and with no checkout beside it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from dsh_memory.hosts import NAMES

from support.repositories import git

ROOT = Path(__file__).parents[2]


def pip(*arguments):
    """Run pip without the network. It builds with the tests' own hatchling."""
    offline = "--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *offline], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_demo_setup_and_a_hook_work_outside_the_checkout(all_tier, home, monkeypatch, source):
    copy = home / "source"
    shutil.copytree(ROOT / "src", copy / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    git(copy, "init")
    git(copy, "add", "--all")
    git(copy, "commit", "-m", "Release")
    if source == "wheel":
        pip("wheel", copy, "--wheel-dir", home / "wheels")
    requirement = next(home.glob("wheels/*.whl"), f"git+{copy.as_uri()}")
    venv.create(folder := home / "my env")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    pip("install", requirement, "--target", paths["purelib"])
    # The dependencies are borrowed. A folder that is added in this way does not bring the editable install along.
    Path(paths["purelib"], "borrowed.pth").write_bytes(os.fsencode(sysconfig.get_path("purelib")))
    shutil.rmtree(copy)
    monkeypatch.setenv("PATH", "")  # So that `setup` starts no host of this machine.

    def run(*command, **how):
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8", **how).stdout

    python = shutil.which("python", path=paths["scripts"])
    assert run(python, "-c", "import dsh_memory; print(dsh_memory.__file__)").startswith(str(folder))
    assert "[memory-reminder]" in run(python, "-m", "dsh_memory", "demo")
    profile = home / ".dsh" / "profiles" / "web" / "package.json"
    profile.parent.mkdir(parents=True)
    profile.write_bytes(b'{"dsh": {"profile": {"bundles": []}}}')
    for host in NAMES:
        run(python, "-m", "dsh_memory", "setup", host)
    assert [*profile.parent.rglob("index.js")]
    run(python, "-m", "dsh_memory", "remember", "Wombats sign the releases.")
    [hook] = json.loads((home / ".claude" / "settings.json").read_bytes())["hooks"]["SessionStart"][0]["hooks"]
    assert hook["command"].startswith(str(folder))
    start = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "source": "compact"})
    assert "Wombats" in run(hook["command"], *hook["args"], input=start)
