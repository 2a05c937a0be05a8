"""Install all that the tests need into `.venv` and `.hosts`, then run them. Arguments go to pytest."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DSH_VERSIONS = ("0.2.1rc2", "0.1.5rc1")
AGENTS = ("@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.3")


def install(folder: Path, *requirements: str) -> bool:
    """Skipped if the same was installed there before."""
    stamp, wanted = folder / "installed", "\n".join(requirements).encode()
    if "-e" in requirements:
        wanted += (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return True
    print(f"Installing {requirements[-1]} into {folder.relative_to(ROOT)}", flush=True)
    if not python(folder).exists():
        venv.create(folder, with_pip=True)
    if subprocess.call([python(folder), "-m", "pip", "install", "--quiet", *requirements], cwd=ROOT):
        return False
    stamp.write_bytes(wanted)
    return True


def install_agents() -> None:
    """They are run only in a network namespace, so only on Linux."""
    folder, npm = ROOT / ".hosts" / "npm", shutil.which("npm")
    stamp, wanted = folder / "installed", " ".join(AGENTS).encode()
    if sys.platform == "linux" and npm and not (stamp.exists() and stamp.read_bytes() == wanted):
        print(f"Installing {' and '.join(AGENTS)} into {folder.relative_to(ROOT)}", flush=True)
        folder.mkdir(parents=True, exist_ok=True)
        if not subprocess.call([npm, "install", "--silent", "--ignore-scripts", "--prefix", folder, *AGENTS]):
            stamp.write_bytes(wanted)


def python(folder: Path) -> Path:
    return folder / "Scripts" / "python.exe" if os.name == "nt" else folder / "bin" / "python"


def main() -> int:
    if not install(ROOT / ".venv", "-e", ".[test]"):
        return 1
    for version in DSH_VERSIONS:
        # DSH has no build for some systems. Its tests then skip, unless REQUIRE_HOSTS is set.
        install(ROOT / ".hosts" / f"dsh-{version}", f"deepseek-harness-sdk=={version}")
    install_agents()
    environment = {**os.environ, "PYTHONWARNDEFAULTENCODING": "1"}
    return subprocess.call([python(ROOT / ".venv"), "-m", "pytest", *sys.argv[1:]], cwd=ROOT, env=environment)


if __name__ == "__main__":
    sys.exit(main())
