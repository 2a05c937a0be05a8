"""Run the default tests with Python for Windows, under Wine. Arguments go to pytest.

With `--powershell` first, the tests can also start PowerShell 7, and all work with files takes about twice as long.
With `--python` first, the other arguments go to Python itself: `scripts/wine.py --python -m dsh_memory demo`.

It needs Debian or Ubuntu on x86-64, and micromamba. Wine is installed with apt-get if it is missing. Python and
PowerShell come from conda-forge, and the packages from PyPI. They are kept in `.hosts/wine`, or else in `WINE_FOLDER`.
"""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import BinaryIO

from test import ROOT, install, python

FOLDER = Path(os.environ.get("WINE_FOLDER") or ROOT / ".hosts" / "wine").resolve()
PREFIX, PROGRAMS = FOLDER / "prefix", FOLDER / "programs"
PACKAGES = PROGRAMS / "Lib" / "site-packages"
VERSION = "3.12"
FROM_CONDA = (f"python={VERSION}", "powershell=7.5")
FROM_DEBIAN = {"wine": ("wine", "wine64"), "x86_64-w64-mingw32-ld": ("binutils-mingw-w64-x86-64",)}

# Wine 8 has CopyFile2, WMI and the call behind getppid only in name, so Python must do without them.
# A hook that a test starts gets more time, since under Wine each call to the system is a call to another process.
SITE_CUSTOMIZE = """\
import _winapi
import os
import sys

del _winapi.CopyFile2
sys.modules["_wmi"] = None
os.getppid = lambda: __import__("psutil").Process().ppid()
if "hook" in sys.orig_argv and "PYTEST_CURRENT_TEST" in os.environ:
    from dsh_memory.serve import hook

    hook.DEADLINE = 20
"""


def on_drive(path: Path) -> str:
    """Return a path as a program under Wine sees it."""
    return "Z:" + str(path).replace("/", "\\")


def environment(*, powershell: bool = False) -> dict[str, str]:
    """Return all the variables that Wine gets. With this locale a pipe is cp1252 unless the program says otherwise."""
    # The desktop would inherit a test's pipe and never close it. The mount manager slows every look at a file, and
    # only PowerShell needs it.
    unused = ["explorer.exe", "mshtml", "winedbg.exe", "winemenubuilder.exe", *([] if powershell else ["mountmgr.sys"])]
    folders = [PROGRAMS, PROGRAMS / "Library" / "bin", *([PROGRAMS / "powershell"] if powershell else [])]
    return {
        "PATH": "/usr/bin:/bin",
        "HOME": str(FOLDER),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(PREFIX),
        "WINEDEBUG": "-all",
        # numpy needs functions that Wine's C library lacks, so Microsoft's, which comes with Python, is preferred.
        "WINEDLLOVERRIDES": f"{','.join(unused)}=;ucrtbase=n,b",
        "WINEPATH": ";".join(map(on_drive, folders)),
        "PYTHONWARNDEFAULTENCODING": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def install_wine() -> None:
    if missing := [name for program, names in FROM_DEBIAN.items() if not shutil.which(program) for name in names]:
        print(f"Installing {', '.join(missing)}", flush=True)
        apt = [*(() if os.getuid() == 0 else ("sudo",)), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        subprocess.check_call([*apt, "update"])
        subprocess.check_call([*apt, "install", "-y", "--no-install-recommends", *missing], stdout=subprocess.DEVNULL)


def make_prefix() -> None:
    """Make Wine's C: drive, with the one function that code written in Rust needs and Wine 8 lacks."""
    quiet = {"env": environment() | {"WINEDLLOVERRIDES": "mscoree,mshtml="}, "stderr": subprocess.DEVNULL}
    subprocess.check_call(["wine", "wineboot", "--init"], **quiet)
    subprocess.check_call(["wine", "winecfg", "-v", "win10"], **quiet)
    subprocess.check_call(["wineserver", "--wait"], **quiet)
    library = PREFIX / "drive_c" / "windows" / "system32" / "bcryptprimitives.dll"
    if not library.exists():
        # The library has no code but its entry point. It forwards the call to Windows' older source of random bytes.
        code, exports = FOLDER / "entry.o", FOLDER / "exports.def"
        exports.write_text(f"LIBRARY {library.name}\nEXPORTS ProcessPrng = advapi32.SystemFunction036\n", "ascii")
        subprocess.run(["x86_64-w64-mingw32-as", "-o", code], input=b".globl go\ngo: movl $1, %eax\nret\n", check=True)
        subprocess.check_call(["x86_64-w64-mingw32-ld", "--dll", "--entry=go", "-o", library, code, exports])


def install_programs() -> None:
    stamp, wanted = FOLDER / "installed", " ".join(FROM_CONDA).encode()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba on the PATH, to get Python for Windows from conda-forge.")
    print(f"Installing {' and '.join(FROM_CONDA)} for Windows into {FOLDER}", flush=True)
    FOLDER.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(PROGRAMS, ignore_errors=True)
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", PROGRAMS, "--platform", "win-64"]
    subprocess.check_call(
        [*create, "--channel", "conda-forge", *FROM_CONDA], env=os.environ | {"CONDA_SUBDIR": "win-64"}
    )
    make_prefix()
    stamp.write_bytes(wanted)


def install_packages() -> None:
    """Install the wheels for Windows. That takes uv, since pip would choose the dependencies that Linux needs."""
    stamp, wanted = PACKAGES / "installed", bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not install(FOLDER / "uv", "uv"):
        sys.exit("uv could not be installed.")
    uv = [python(FOLDER / "uv"), "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
    target = ["--python-platform", "windows", "--python-version", VERSION, "--target", PACKAGES]
    subprocess.check_call([*uv, *target, "--editable", ".[test]"], cwd=ROOT)
    (PACKAGES / "checkout.pth").write_text(on_drive(ROOT / "src"), "utf-8")
    stamp.write_bytes(wanted)


def pass_on(source: BinaryIO, target: BinaryIO) -> None:
    while data := os.read(source.fileno(), 1 << 16):
        target.write(data)
        target.flush()


def run(arguments: list[str], variables: dict[str, str]) -> int:
    """Run Python for Windows with no input. Under Wine 8 it starts only if its three streams are pipes."""
    command, pipe = ["wine", PROGRAMS / "python.exe", *arguments], subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, env=variables, stdin=pipe, stdout=pipe, stderr=pipe) as process:
        process.stdin.close()
        streams = (process.stdout, sys.stdout.buffer), (process.stderr, sys.stderr.buffer)
        threads = [threading.Thread(target=pass_on, args=pair) for pair in streams]
        for thread in threads:
            thread.start()
        try:
            return process.wait()
        finally:
            # This ends what is left in our own prefix. Wine's services hold the pipes, and would serve the next run.
            subprocess.call(["wineserver", "--kill"], env=variables)
            for thread in threads:
                thread.join()


def main() -> int:
    install_wine()
    install_programs()
    install_packages()
    (PACKAGES / "sitecustomize.py").write_text(SITE_CUSTOMIZE, "ascii")
    if sys.argv[1:2] == ["--python"]:
        return run(sys.argv[2:], environment())
    powershell = sys.argv[1:2] == ["--powershell"]
    arguments = sys.argv[2:] if powershell else sys.argv[1:]
    return run(["-m", "pytest", "-p", "no:cacheprovider", *arguments], environment(powershell=powershell))


if __name__ == "__main__":
    sys.exit(main())
