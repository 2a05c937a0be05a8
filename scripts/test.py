"""Install all that the tests need into `.venv` and `.hosts`, then run them. Arguments go to pytest."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DSH_VERSIONS = ("0.2.1rc2", "0.1.5rc1")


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


def python(folder: Path) -> Path:
    return folder / "Scripts" / "python.exe" if os.name == "nt" else folder / "bin" / "python"


def main() -> int:
    if not install(ROOT / ".venv", "-e", ".[test]"):
        return 1
    for version in DSH_VERSIONS:
        # DSH has no build for some systems. Its tests then skip, unless REQUIRE_HOSTS is set.
        install(ROOT / ".hosts" / f"dsh-{version}", f"deepseek-harness-sdk=={version}")
    environment = {**os.environ, "PYTHONWARNDEFAULTENCODING": "1"}
    return subprocess.call([python(ROOT / ".venv"), "-m", "pytest", *sys.argv[1:]], cwd=ROOT, env=environment)


if __name__ == "__main__":
    sys.exit(main())
