"""Install what the tests need, then run them on every core. Arguments go to pytest; `-n0` keeps it to one process.

By default only packages from PyPI are installed, into `.venv`, and the tests then need no network. `--all` adds the
tests with real hosts, a browser and embedding models. The hosts and models are kept in `.hosts`.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DSH_VERSIONS = ("0.2.1rc2", "0.1.5rc1")
AGENTS = ("@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3")
NODE_AGENTS = ("@qwen-code/qwen-code@0.24.4", "@earendil-works/pi-coding-agent@1.11.0", "opencode-ai@1.19.5")
OLDEST_NODE, NODE_PACKAGE = (22, 19), "nodejs=22.21.1"
GIT_PACKAGE = "git>=2.51"
MAX_WORKERS = 8


def install(folder: Path, *requirements: str, stamp_name: str = "installed") -> bool:
    """Install into a virtual environment unless the same was installed there before, and say whether that worked."""
    stamp, wanted = folder / stamp_name, "\n".join(requirements).encode()
    if "-e" in requirements:
        wanted += (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return True
    print(f"Installing {requirements[-1]} into {folder}", flush=True)
    if not python(folder).exists():
        venv.create(folder, with_pip=True)
    if subprocess.call([python(folder), "-m", "pip", "install", "--quiet", *requirements], cwd=ROOT):
        return False
    stamp.write_bytes(wanted)
    return True


def install_agents(name: str, agents: tuple[str, ...]) -> None:
    """Install hosts from npm. They are run only in a network namespace, so only on Linux."""
    folder, npm = ROOT / ".hosts" / name, shutil.which("npm")
    stamp, wanted = folder / "installed", " ".join(agents).encode()
    if sys.platform == "linux" and npm and not (stamp.exists() and stamp.read_bytes() == wanted):
        print(f"Installing {', '.join(agents)} into {folder.relative_to(ROOT)}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        if not subprocess.call([npm, "install", "--silent", "--ignore-scripts", "--prefix", folder, *agents]):
            stamp.write_bytes(wanted)


def install_node() -> None:
    """Put a Node.js that is new enough for Qwen Code and Pi into `.hosts`: the machine's own, or conda-forge's."""
    folder = ROOT / ".hosts" / "node"
    node, own = folder / "bin" / "node", shutil.which("node")
    if sys.platform != "linux" or is_new_enough(node):
        return
    shutil.rmtree(folder, ignore_errors=True)
    if own and is_new_enough(Path(own)):
        node.parent.mkdir(parents=True)
        node.symlink_to(own)
    else:
        install_from_conda_forge(folder, NODE_PACKAGE)
    if not is_new_enough(node):
        needed = ".".join(map(str, OLDEST_NODE))
        print(f"The tests of Qwen Code, Pi and OpenCode need Node.js {needed} or later, or micromamba, on the PATH.")


def install_git() -> None:
    """Put a git that knows SHA-256 and reftable into `.hosts`."""
    folder = ROOT / ".hosts" / "git"
    if sys.platform == "linux" and not (folder / "bin" / "git").exists():
        shutil.rmtree(folder, ignore_errors=True)
        install_from_conda_forge(folder, GIT_PACKAGE)


def install_from_conda_forge(folder: Path, package: str) -> None:
    if micromamba := shutil.which("micromamba"):
        print(f"Installing {package} into {folder.relative_to(ROOT)}", flush=True)
        only_conda_forge = "--override-channels", "--channel", "conda-forge"
        subprocess.call([micromamba, "create", "--quiet", "--yes", "--prefix", folder, *only_conda_forge, package])


def is_new_enough(node: Path) -> bool:
    try:
        version = subprocess.check_output([node, "--version"], encoding="ascii")
    except (OSError, subprocess.CalledProcessError):
        return False
    return tuple(map(int, version.lstrip("v").split(".")[:2])) >= OLDEST_NODE


def python(folder: Path) -> Path:
    return folder / "Scripts" / "python.exe" if os.name == "nt" else folder / "bin" / "python"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(workers: int) -> int:
    # Every core already has a worker, so numpy's own threads would only compete with them.
    environment = {**os.environ, "PYTHONWARNDEFAULTENCODING": "1", "OPENBLAS_NUM_THREADS": "1"}
    # Without cached bytecode, each of the many processes that the tests start would compile the package again.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    parallel = [f"--numprocesses={min(workers, MAX_WORKERS)}", "--dist=worksteal"]
    command = [python(ROOT / ".venv"), "-m", "pytest", *parallel, *sys.argv[1:]]
    return subprocess.call(command, cwd=ROOT, env=environment)


def main() -> int:
    wants_all = "--all" in sys.argv[1:]
    extra = "test-all" if wants_all else "test"
    if not install(ROOT / ".venv", "-e", f".[{extra}]", stamp_name=f"installed-{extra}"):
        return 1
    if wants_all:
        # A host that could not be installed is named by its tests, which fail on Linux and skip elsewhere.
        for version in DSH_VERSIONS:
            install(ROOT / ".hosts" / f"dsh-{version}", f"deepseek-harness-sdk=={version}")
        install_agents("npm", AGENTS)
        install_git()
        install_node()
        install_agents("npm-more", NODE_AGENTS)
        # Each real host gets a whole core, so that it meets its deadlines.
        return run(cores())
    # Some tests only wait for a lock or a deadline, and the extra worker uses that time.
    return run(cores() + 1)


if __name__ == "__main__":
    sys.exit(main())
