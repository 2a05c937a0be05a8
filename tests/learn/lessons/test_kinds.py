"""Which failures make a lesson, on samples of many tools, shells and languages. All of them are made up."""
# ruff: noqa: E501  One sample to a line reads better than a sample over five.

import json

import pytest

from dsh_memory.learn.lessons import wording
from dsh_memory.learn.lessons.causes import causes
from dsh_memory.learn.lessons.findings import uses_in
from dsh_memory.learn.lessons.occasions import is_occasional, when_for
from dsh_memory.learn.lessons.past import Past, Seen
from dsh_memory.sessions.outcomes import judged
from dsh_memory.sessions.session import Event, Session
from dsh_memory.when.calls import Call
from dsh_memory.when.match import matches

EDIT = "(an edit)"
SAID = "(the person says) "
MACHINE, PROJECT = True, False
NO_TERM = "rg : 无法将“rg”项识别为 cmdlet、函数、脚本文件或可运行程序的名称。\n所在位置 行:1 字符: 1\n+ rg cart src"
NO_AND = "所在位置 行:1 字符: 8\n+ cd web && npm test\n+        ~~\n标记“&&”不是此版本中的有效语句分隔符。\n    + CategoryInfo : ParserError"
NO_JAVA = "FAILURE: Build failed with an exception.\n\n* What went wrong:\n> Unsupported class file major version 65"
NO_YAML = "Traceback (most recent call last):\n  File \"a.py\", line 1\nModuleNotFoundError: No module named 'yaml'"
NO_PACKAGE = (
    "npm error code ENOENT\nnpm error enoent Could not read package.json: Error: ENOENT: no such file or directory"
)


def lessons(*calls, tool="Bash", sessions=3):
    """Each call is a command that passes, or has its output and perhaps an exit code other than 1.

    A list has a call for each session.
    """
    seen = []
    for number in range(sessions):
        events = []
        for call in (each[number] if isinstance(each, list) else each for each in calls):
            if isinstance(call, str) and call.startswith(SAID):
                events.append(Event(len(events), "human", call.removeprefix(SAID)))
                continue
            command, output, code = (call, "done", 0) if isinstance(call, str) else (*call, 1)[:3]
            name, used = f"c{len(events)}", "Edit" if call == EDIT else tool
            events.append(Event(len(events), "tool", json.dumps({"command": command}), name, tool=used, call=True))
            text = f"Exit code {code}\n{output}" if code else output
            result = Event(len(events), "tool", text, tool=used, answers=name)
            events.append(judged(result, flagged=bool(code), exited=bool(code)))
        session = Session("claude-code", f"s{number}", f"s{number}", "/shop")
        seen.append(Seen(session, "shop", number + 1, uses_in(session, events)))
    past = Past(seen)
    return [(cause, when) for cause in causes(past, ()) if (when := when_for(cause, past))]


# The failing command, its output, what worked, words of the lesson, and whether the cause is the machine's.
LEARNED = [
    ("python a.py", "zsh: command not found: python", "python3 a.py", "`python3` worked", MACHINE),
    ("python a.py", "bash: python: command not found", "python3 b.py", "`python3` worked", MACHINE),
    ("python a.py", '  File "a.py", line 3\nSyntaxError: invalid syntax', "python3 a.py", "`python3` worked", MACHINE),
    ("pip install rich", "bash: pip: 未找到命令", "pip3 install rich", "`pip3` worked", MACHINE),
    ("python a.py", NO_YAML, "uv run python a.py", "`uv run python` worked", PROJECT),
    ("python a.py", NO_YAML, "uv run a.py", "`uv run` worked", PROJECT),
    ("python a.py", NO_YAML, ".venv/bin/python a.py", "`.venv/bin/python` worked", PROJECT),
    ("python a.py", NO_YAML, "source .venv/bin/activate && python a.py", "after `source .venv/bin/activate`", PROJECT),
    ("python -m pytest -q", "python: No module named pytest", "uv run pytest -q", "`uv run", PROJECT),
    ("pytest tests", "sh: 1: pytest: not found", "python3 -m pytest tests -q", "`python3 -m pytest` worked", PROJECT),
    ("pytest", "zsh: command not found: pytest", "uv run pytest tests/test_a.py", "`uv run pytest` worked", PROJECT),
    ("pytest tests", "E   ModuleNotFoundError: No module named 'shop'", "PYTHONPATH=src pytest tests", "`PYTHONPATH=src` set", PROJECT),
    ("pip install rich", "error: externally-managed-environment", "uv pip install rich", "`uv pip` worked", PROJECT),
    ("npm install zod", 'npm error Unsupported URL Type "workspace:"', "pnpm add zod", "`pnpm add` worked", PROJECT),
    ("npm install", 'npm error Unsupported URL Type "workspace:"', "pnpm install", "`pnpm` worked", PROJECT),
    ("npm run typecheck", 'npm error Missing script: "typecheck"', "npm run type-check", "`npm run type-check`", PROJECT),
    ("npm test", 'npm error Missing script: "test"', "npm run test:unit", "`npm run test:unit`", PROJECT),
    ("pnpm tsc --noEmit", 'ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL Command "tsc" not found', "npx tsc --noEmit", "`npx", PROJECT),
    ("tsc --noEmit", "bash: tsc: command not found", "npx tsc --noEmit", "`npx tsc` worked", PROJECT),
    ("npm run build", NO_PACKAGE, "cd web && npm run build", "in the folder `web`", PROJECT),
    ("cargo test", "error: could not find `Cargo.toml` in `/shop`", "cargo test --manifest-path core/Cargo.toml", "--manifest-path", PROJECT),
    ("cargo nextest run", "error: no such command: `nextest`", "cargo test", "`cargo test` worked", PROJECT),
    ("cargo build -p cart", "error: package ID specification `cart` did not match any packages", "cargo build -p shop-cart", "`shop-cart`", PROJECT),
    ("gradle build", "zsh: command not found: gradle", "./gradlew build", "`./gradlew` worked", PROJECT),
    ("./gradlew test", NO_JAVA, "JAVA_HOME=/opt/jdk17 ./gradlew test", "`JAVA_HOME=/opt/jdk17` set", PROJECT),
    ("./run.sh", "bash: ./run.sh: Permission denied", "bash run.sh", "`bash run.sh` worked", PROJECT),
    ("go test ./...", "open /home/a/.cache/go-build/1: operation not permitted\nFAIL\t./... [setup failed]", "GOCACHE=/tmp/go go test ./...", "`GOCACHE=/tmp/go` set", PROJECT),
    ("docker-compose up -d", "zsh: command not found: docker-compose", "docker compose up -d", "`docker compose` worked", MACHINE),
    ("docker compose up -d", "docker: 'compose' is not a docker command.", "docker-compose up -d", "`docker-compose` worked", MACHINE),
    ("docker compose up", "no configuration file provided: not found", "docker compose -f ops/dev.yml up", "`-f ops/dev.yml` added", PROJECT),
    ("make test", "make: *** No rule to make target 'test'.  Stop.", "go test ./...", "`go test", PROJECT),
    ("./dev lint src", "dev: unknown command 'lint'", "npx eslint src", "`npx eslint` worked", PROJECT),
    ("./dev.sh lint", "Usage: ./dev.sh {up|down|lint-all}", "./dev.sh lint-all", "`./dev.sh lint-all` worked", PROJECT),
    ("bash dev.sh test", "Usage: dev.sh <up|down>", "npm test", "`npm test` worked", PROJECT),
    ("python manage.py shell_plus", "Unknown command: 'shell_plus'", "python manage.py shell", "`shell` instead", PROJECT),
    ("pnpm --filter web typecheck", 'None of the packages has a "typecheck" script: not found', "pnpm --filter web type-check", "`type-check` instead", PROJECT),
    ("git add a.ts app/[id]/a.ts", "zsh: no matches found: app/[id]/a.ts", "git add 'app/[id]/a.ts' b.ts", "quoted", MACHINE),
    ("python3 a.py", "'python3' \ufffd\ufffd\ufffd\n\ufffd\ufffd", "python b.py", "`python` worked", MACHINE),
    ("python3 a.py", "", "python a.py", "`python` worked", MACHINE),
    ("pip list", "bash: pip: Befehl nicht gefunden", "pip3 list", "`pip3` worked", MACHINE),
    ("cargo build", "zsh: command not found: cargo", "source ~/.cargo/env && cargo build", "after `source ~/.cargo/env`", MACHINE),
    ("npm run build", "error: Node.js 18 is required", ". ./nvm.sh && nvm use 20 && npm run build", "&& nvm use 20`", PROJECT),
    ("node a.ts", 'TypeError: Unknown file extension ".ts"', "npx tsx a.ts", "`npx tsx` worked", PROJECT),
    ("php artisan test", "zsh: command not found: php", "vendor/bin/sail artisan test", "`vendor/bin/sail` worked", PROJECT),
    ("docker compose logs app", "no such service: app", "docker compose logs api", "with `api` instead", PROJECT),
    ("uv run pytest", "error: Failed to spawn: `pytest`", "uv run python -m pytest", "`uv run python -m pytest` worked", PROJECT),
    ("bun run test a.ts", 'error: Script not found "test"', "bun test a.ts", "`bun test` worked", PROJECT),
    ("npm test -- --run", 'Unrecognized option "run"', "npm test", "without it", PROJECT),
    ("bin/go.sh", "zsh: no such file or directory: bin/go.sh", "~/tools/go.sh", "`~/tools/go.sh` worked", PROJECT),
    ("box read a.md", "error: unrecognized subcommand 'read'", "cat a.md", "`cat` worked", PROJECT),
    ("box git status", "box: unknown command: git", "git status", "`git` worked", PROJECT),
    ("git diff main", "fatal: ambiguous argument 'main': unknown revision", "git diff master", "`git diff master`", PROJECT),
    ("sed -i 's/a/b/' a.txt", 'sed: 1: "a.txt": command a expects \\ followed by text', "sed -i '' 's/a/b/' a.txt", "`''` added", MACHINE),
    ("grep -P '\\d+' a.txt", "grep: invalid option -- P", "grep -E '[0-9]+' a.txt", "`-E` instead", MACHINE),
    ("date -d yesterday", "date: illegal option -- d", "date -v-1d", "`-v-1d` instead", MACHINE),
    ("timeout 60 npm test", "zsh: command not found: timeout", "npm test", "by itself", MACHINE),
    ("timeout 60 npm test", "zsh: command not found: timeout", "gtimeout 60 npm test", "`gtimeout` worked", MACHINE),
    ("rg cart src", "bash: rg: command not found", "grep -rn cart src", "`grep` worked", MACHINE),
    ("git add app/[id]/a.tsx", "zsh: no matches found: app/[id]/a.tsx", "git add 'app/[id]/a.tsx'", "quoted", MACHINE),
    ("git add app/(shop)/a.tsx", "bash: syntax error near unexpected token `('", 'git add "app/(shop)/a.tsx"', "quoted", MACHINE),
    ("grep -r a --include=*.py .", "(eval):1: no matches found: --include=*.py", "grep -r a --include='*.py' .", "quoted", MACHINE),
    ("cd D:\\work\\shop && ls", "bash: line 1: cd: D:workshop: No such file or directory", "cd /d/work/shop && ls", "`cd /d/work/shop`", MACHINE),
    ("python3 a.py", "'python3' 不是内部或外部命令，也不是可运行的程序\n或批处理文件。", "py a.py", "`py` worked", MACHINE),
    ("python a.py", "UnicodeEncodeError: 'gbk' codec can't encode character", "PYTHONUTF8=1 python a.py", "`PYTHONUTF8=1` set", PROJECT),
    ("pytest tests -q", NO_YAML, "PYTHONPATH=. pytest tests -v", "`PYTHONPATH=.` set", PROJECT),
    ("go test ./...", "directory prefix . does not contain main module", "cd api && go test -v ./...", "folder `api`", PROJECT),
    ("cargo build", "error: linker `cc` not found\nerror: could not compile `a`", 'RUSTFLAGS="-C linker=clang" cargo build', '`RUSTFLAGS="-C linker=clang"` set', PROJECT),
    ("go test ./e2e/", "build constraints exclude all Go files\nFAIL\te2e [setup failed]", "go test -tags e2e ./e2e/", "“build constraints", PROJECT),
    ("npm test -- --bail", "throw new Error(`Unknown option`);\nError: Unknown option `--bail`", "npm test", "without it", PROJECT),
    ("node a.js", "Error: unable to verify the certificate", "NODE_EXTRA_CA_CERTS=ca.pem node a.js", "ca.pem` set", PROJECT),
    ("git diff main...HEAD", "fatal: ambiguous argument 'main...HEAD'", "git diff master...HEAD", "`master...HEAD` instead", PROJECT),
    ("git log origin/main", "fatal: ambiguous argument 'origin/main'", "git log origin/master", "`origin/master` instead", PROJECT),
    ("make", "cc -Wunreachable-code a.c\ncc: error: unsupported option", "CC=gcc make", "`CC=gcc` set", PROJECT),
    ("go mod download", "dial tcp: i/o timeout", "GOPROXY=https://mirror.test go mod download", "`GOPROXY=", PROJECT),
    ("flutter test", "zsh: command not found: flutter", "fvm flutter test", "`fvm flutter` worked", PROJECT),
    ("git diff main -- src", "fatal: bad revision 'main'", "git diff master -- src", "`git diff master`", PROJECT),
    ("ctest", "error: no configuration file", "cd build && ctest", "in the folder `build`", PROJECT),
    ("cd api && cargo test", "error: could not find `Cargo.toml` in `/shop/api`", "cd core && cargo test", "folder `core`", PROJECT),
    ("git pull", "hint: pass --rebase or --ff-only\nfatal: divergent branches", "git pull --rebase", "`--rebase` added", PROJECT),
]  # fmt: skip
IN_POWERSHELL = [
    ("rg cart src", NO_TERM, "Select-String -Pattern cart -Path src", "`Select-String` worked", MACHINE),
    ("cd web && npm test", NO_AND, "cd web; npm test", "`;` instead", MACHINE),
    ("ls -la", "Get-ChildItem : 找不到与参数名称“la”匹配的参数。", "Get-ChildItem -Force", "`Get-ChildItem` worked", MACHINE),
    ("npm test", "npm : 无法加载文件 C:\\node\\npm.ps1，因为在此系统上禁止运行脚本。", "npm.cmd test", "`npm.cmd` worked", MACHINE),
    ("gradlew build", NO_TERM.replace("rg", "gradlew"), ".\\gradlew.bat build", "`.\\gradlew.bat` worked", PROJECT),
    ("CI=1 npm test", NO_TERM.replace("rg", "CI=1"), "$env:CI='1'; npm test", "`$env:NAME", MACHINE),
    ("export CI=1; npm test", NO_TERM.replace("rg", "export"), "$env:CI='1'; npm test", "with `export NAME=value`", MACHINE),
    ("python - <<'PY'\n1\nPY", "ParserError:\nMissing file specification", "@'\n1\n'@ | python -", "`@' … '@ |` instead", MACHINE),
    ("git log | head -5", NO_TERM.replace("rg", "head"), "git log | Select-Object -First 5", "`Select-Object -First 5`", MACHINE),
    ("rg cart src", NO_TERM, "Get-ChildItem -Recurse src | Select-String cart", "`Select-String` worked", MACHINE),
    ("python a.py", "UnicodeEncodeError: can't encode", "$env:PYTHONUTF8='1'; python a.py", "`PYTHONUTF8=1` set", PROJECT),
]  # fmt: skip


@pytest.mark.parametrize(
    ("tool", "sample"),
    [("Bash", each) for each in LEARNED] + [("PowerShell", each) for each in IN_POWERSHELL],
    ids=lambda each: each if isinstance(each, str) else each[2],
)
def test_a_fix_makes_one_lesson_that_comes_with_the_failing_call_and_not_the_working_one(tool, sample):
    failing, output, working, words, is_of_machine = sample
    [(cause, when)] = lessons((failing, output, 1 if output else 49), "ls", working, tool=tool)
    assert words in wording.lesson(cause, is_occasional=False)[1]
    assert cause.is_of_machine == is_of_machine
    assert matches(when, Call(failing, powershell=tool != "Bash", error=output))
    assert not matches(when, Call(working, powershell=tool != "Bash"))


@pytest.mark.parametrize("tail", ["2>&1 | tail -20", "2>&1 | head", "; echo done", "|| echo failed"])
def test_a_failure_is_found_although_its_exit_code_is_hidden(tail):
    [(cause, when)] = lessons((f"pytest -q {tail}", "zsh: command not found: pytest", 0), "uv run pytest -q | tail")
    assert when.command == "pytest"
    assert "`uv run pytest` ran without an error" in wording.lesson(cause, is_occasional=False)[0]


def test_a_step_in_a_call_of_its_own_can_be_the_fix():
    [(cause, _)] = lessons(("npm test", "sh: vitest: command not found"), "npm install", "npm test")
    assert (
        "`npm test` failed in this project, and worked after `npm install`"
        in wording.lesson(cause, is_occasional=False)[0]
    )


NOT_FOUND = ("pytest tests", "zsh: command not found: pytest")
FAILING = "FAILED tests/test_a.py::test_sum - AssertionError\n1 failed, 4 passed"
SILENT = {
    "a test is mended": [("pytest", FAILING), EDIT, "pytest"],
    "a test is mended, and run another way": [("pytest", FAILING), EDIT, "python -m pytest"],
    "a flaky test": [("npm test", "Tests: 1 failed, 9 passed"), "CI=1 npm test"],
    "a lint is mended by its own flag": [("ruff check .", "a.py:1:1: F401 unused\nFound 1 error."), "ruff check . --fix"],
    "a formatter runs first": [("make lint", "make: *** [lint] Error 1"), "make fmt", "make lint"],
    "the code is mended": [("python a.py", "NameError: name 'x' is not defined"), EDIT, "python3 a.py"],
    "the code is mended in the shell": [("node a.js", "TypeError: x"), "sed -i s/x/y/ a.js", "node --trace-warnings a.js"],
    "fewer tests are run": [("pytest", "Segmentation fault"), "pytest -k cart"],
    "fewer files are tested": [("pytest", "Segmentation fault"), "uv run pytest tests/test_a.py"],
    "a test is left out": [("pytest", "Segmentation fault"), "pytest --ignore=tests/slow"],
    "tests are skipped": [("mvn package", "[ERROR] BUILD FAILURE"), "mvn package -DskipTests"],
    "a task is left out": [("./gradlew build", "BUILD FAILED"), "./gradlew build -x test"],
    "a hook is skipped": [("git commit -m a", "husky - pre-commit script failed"), "git commit -m a --no-verify"],
    "a hook is skipped by a letter": [("git commit -m a", "husky - pre-commit script failed"), "git commit -n -m a"],
    "a hook is turned off": [("git commit -m a", "husky - pre-commit script failed"), "HUSKY=0 git commit -m a"],
    "a push is forced": [("git push", "error: failed to push some refs"), "git push -f"],
    "a push follows a pull": [("git push", "error: failed to push some refs"), "git pull --rebase", "git push"],
    "sudo": [("make install", "mkdir: Permission denied"), "sudo make install"],
    "sudo in between": [("docker ps", "Cannot connect to the daemon"), "sudo service docker start", "docker ps"],
    "the system's packages": [("pip install a", "error: externally-managed"), "pip install a --break-system-packages"],
    "a certificate is ignored": [("curl https://shop.test", "curl: (60) SSL problem"), "curl -sk https://shop.test"],
    "a check is loosened": [("mypy .", "mypy: error: duplicate module"), "mypy . --no-strict-optional"],
    "a failure is swallowed": [("make lint", "make: *** [lint] Error 1"), "CI=1 make lint || true"],
    "the next command only looks": [NOT_FOUND, "cat tests", "which pytest", "python3 -m pytest --version"],
    "the next command installs": [("pytest", NOT_FOUND[1]), "pip install pytest"],
    "the next command does another job": [NOT_FOUND, "ruff check tests"],
    "another script": [("npm run lint", 'npm error Missing script: "lint"'), "npm run build"],
    "another subcommand of a script": [("python manage.py seed", "Unknown command: 'seed'"), "python manage.py migrate"],
    "another script for the same thing": [("npm run e2e -- cart", 'npm error Missing script: "e2e"'), "npm run lint -- cart"],
    "another module for the same file": [("python -m pytest a.py", "python: No module named pytest"), "python -m py_compile a.py"],
    "another package is tested": [("cd api && npm test", "sh: 1: mocha: not found"), "cd web && npm test"],
    "another service is running": [("docker compose exec web rake", 'service "web" is not running'), "docker compose exec jobs rake"],
    "one module is built": [("mvn verify", "[ERROR] Could not resolve dependencies"), "mvn verify -pl core"],
    "one crate is built": [("cargo build", "error: failed to run custom build command"), "cargo build -p cart"],
    "the recipe is only printed": [("make release", "gpg: signing failed"), "make -n release"],
    "nothing is written": [("npx tsc", "Error: EACCES: permission denied"), "npx tsc --noEmit"],
    "a trial becomes the real thing": [("git clean -d --dryrun", "error: unknown option `dryrun'"), "git clean -d"],
    "the missing program has been installed": [NOT_FOUND, "pip install pytest", "python -m pytest tests"],
    "the network is back after a build": [("git push", "fatal: Could not resolve host: a.test"), "npm run build", "git push"],
    "a search finds nothing": [("rg cart src", ""), "grep -r cart src"],
    "another subcommand": [("git swich main", "git: 'swich' is not a git command"), "git log main"],
    "the fix fails behind a pipe": [NOT_FOUND, ("python -m pytest tests | tail", "python: No module named pytest", 0)],
    "a file is looked for": [("cat src/a.py", "cat: src/a.py: No such file or directory"), "cat lib/a.py"],
    "a folder is made": [("cd out", "cd: no such file or directory: out"), "mkdir out", "cd /shop/out"],
    "a log speaks of errors": [("cat a.log | tail", "Error: python not found", 0), "bat a.log"],
    "it passes on a second try": [("npm install", "npm error network ETIMEDOUT"), "npm install", "pnpm install"],
    "the network is back": [("pip install a", "ERROR: HTTP error 503"), "pip3 install a"],
    "the network is back, in Chinese": [("npm ci", "错误：连接超时"), "npm ci --prefer-online"],
    "a server has been started": [("docker compose up", "Cannot connect to the daemon"), "docker compose up -d"],
    "a port is free again": [("npm start", "Error: address already in use"), "PORT=3001 npm start"],
    "the person has logged in": [("gh pr list", "error: no login"), SAID + "done, go on", "gh pr list --limit 9"],
    "a module has been installed": [("python a.py", NO_YAML), "pip install pyyaml", "python3 a.py"],
    "it was installed in a line that failed": [("python a.py", NO_YAML), ("pip install pyyaml && nox", "nox: not found"), "python3 a.py"],
    "a script has run": [("go vet", "error: no files"), "./assets.sh", "go vet -mod=mod"],
    "a script has mended the code": [("node a.js", "TypeError: x"), "python -c \"open('a.js', 'w')\"", "bun a.js"],
    "the code has been formatted": [("make lint", "make: *** [lint] Error 1"), "cargo fmt", "make lint -j4"],
    "the folder is another one too": [("npm test", NO_PACKAGE), "cd web && pnpm test"],
    "a variable is set too": [("python a.py", NO_YAML), "PYTHONPATH=lib python3 a.py"],
    "the file is another one too": [("python old/a.py", "SyntaxError: invalid syntax"), "python3 new/a.py"],
    "the file is found elsewhere": [("grep x a.py", "grep: a.py: No such file or directory"), "rg x lib/a.py"],
    "only more is printed": [("cargo run", "Error: WouldBlock"), "RUST_BACKTRACE=1 cargo run"],
    "a flag gives git another job": [("git checkout a", "error: pathspec 'a' did not match"), "git checkout -b a"],
    "nothing says what was wrong": [("curl -s shop.test", "", 7), "curl -s --max-time 5 shop.test"],
    "a checksum is ignored": [("go get a", "error: checksum mismatch"), "GOSUMDB=off go get a"],
    "warnings are let through": [("make", "cc1: all warnings being treated as errors"), "CFLAGS=-w make"],
    "a lock file is let go": [("pnpm i --frozen", 'Invalid "frozen": pnpm-lock.yaml is not up to date'), "pnpm i"],
    "a wider task is run": [("make deploy-test", "make: *** No rule to make target 'deploy-test'."), "make deploy"],
    "a flag stands for no name": [("git log a1..", "fatal: Invalid revision range a1.."), "git log --all"],
    "it is only tried out": [("kubectl apply -f a.yml", "error: no such kind"), "kubectl apply -f a.yml --dry-run=client"],
    "a question is skipped": [("terraform apply", "Error: cannot ask"), "terraform apply -auto-approve"],
    "the fix fails in other words behind a pipe": [("mvn test", "[ERROR] No plugin"), ("mvn test -U | tail -1", "[ERROR] [Help 1]", 0)],
    "the fix's errors are only counted": [NOT_FOUND, ("python -m pytest tests 2>&1 | wc -l", "1", 0)],
    "the fix's errors are filtered out": [NOT_FOUND, ("python -m pytest tests 2>&1 | grep passed", "", 0)],
    "the fix runs in the background": [NOT_FOUND, ("python -m pytest tests &", "", 0)],
}  # fmt: skip


@pytest.mark.parametrize("name", SILENT)
def test_no_lesson_comes_of(name):
    assert [wording.lesson(cause, is_occasional=False) for cause, _ in lessons(*SILENT[name], sessions=4)] == []


@pytest.mark.parametrize(
    ("calls", "words"),
    [
        ([("python a.py", NO_YAML), SAID + "use uv here", "uv run python a.py"], "`uv run python` worked"),
        ([("pytest", NO_YAML), ("PYTHONPATH=. pytest", FAILING), EDIT, "PYTHONPATH=. pytest"], "`PYTHONPATH=.` set"),
        ([("npm run seed", "Error: ECONNREFUSED"), "docker compose up -d", "npm run seed"], "after `docker compose up"),
        ([("python a.py", "sh: python: not found"), "pip3 install rich", "python3 a.py"], "`python3` worked"),
        ([("tsc", "sh: tsc: not found"), ("npx tsc 2>&1 | tail", "", 0)], "`npx tsc` ran without an error"),
    ],
    ids=["the person names it", "tests then find fault", "a server is started", "another install", "a silent pass"],
)
def test_a_fix_is_still_one_when(calls, words):
    [(cause, _)] = lessons(*calls)
    assert words in wording.lesson(cause, is_occasional=False)[0]


@pytest.mark.parametrize(
    ("failing", "error", "working"),
    [
        ("npm test", "npm : 无法加载文件 npm.ps1，因为禁止运行脚本。", "npm.cmd test"),
        ("gh pr list", "error: bad credentials for this host", "env -u GH_TOKEN gh pr list"),
    ],
)
def test_a_fix_that_no_shape_tells_from_the_failing_form_waits_for_the_error(failing, error, working):
    [(cause, when)] = lessons((failing, error), working)
    assert when.error and not is_occasional(cause, when)


def test_a_missing_program_that_is_reached_in_another_way_each_time_makes_one_lesson():
    ways = ["uv run pytest tests", ". .venv/bin/activate && pytest tests", "PATH=.venv/bin pytest tests"]
    [(cause, when)] = lessons(NOT_FOUND, ways)
    assert (len(cause.sessions), when.command) == (3, "pytest")


def test_a_lesson_leaves_out_the_words_that_differ_between_its_failures():
    tasks = ("test", "build", "check")
    [(cause, _)] = lessons(
        [(f"./gradlew {each}", NO_JAVA) for each in tasks], [f"JDK=17 ./gradlew {each}" for each in tasks]
    )
    assert wording.lesson(cause, is_occasional=False)[0].startswith("`./gradlew` failed")


def test_a_program_that_lacks_another_is_not_called_missing():
    assert lessons(("make build", "make: protoc: command not found", 2), sessions=5) == []


@pytest.mark.parametrize(("then", "is_told"), [("git status", False), ("rsync assets out", True)])
def test_what_came_next_is_told_only_if_it_has_to_do_with_the_job(then, is_told):
    [(cause, _)] = lessons(("./dev push assets", "unknown command: push"), then, sessions=5)
    assert (then in wording.lesson(cause, is_occasional=False)[1]) == is_told


def test_one_session_makes_no_lesson_however_often_it_fails():
    assert lessons(*[NOT_FOUND, "uv run pytest tests"] * 5, sessions=1) == []


def test_a_subcommand_that_is_always_refused_is_told_without_claiming_a_fix():
    [(cause, when)] = lessons(("./dev sync", "unknown command: sync"), "./dev status", "npm run build", sessions=5)
    assert (
        wording.lesson(cause, is_occasional=False)[0]
        == "`./dev sync` failed in this project, and no fix for it is known."
    )
    assert matches(when, Call("./dev sync --all")) and not matches(when, Call("./dev status"))


def test_a_form_that_mostly_passes_is_reminded_of_only_at_its_error():
    error = "bash: cd: web: No such file or directory"
    [(cause, when)] = lessons("cd web && npm ci", ("cd web && npm test", error), "npm test")
    assert "already entered `web`" in wording.lesson(cause, is_occasional=True)[1]
    assert matches(when, Call("cd web && ls", error=error)) and not matches(when, Call("cd web && ls"))
