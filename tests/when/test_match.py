"""Cutting a shell line into commands, and telling whether a call is the occasion of a `when`."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_memory.when import errors, first_look
from dsh_memory.when.calls import Call, of_tool, shell_of
from dsh_memory.when.commands import commands
from dsh_memory.when.match import matches
from dsh_memory.when.when import When

RUNS_NPM = [
    "npm",
    "cd web && npm install",
    "ls; npm i",
    "false || npm i &",
    "cat list | npm i",
    "ls\r\nnpm i\r\n",
    "CI=1 NAME='a b' npm test",
    "sudo -u me env CI=1 timeout -k 1 30 npm i",
    "(cd web; npm i)",
    "{ npm i; }",
    "if true; then npm i; fi",
    "for d in a b; do npm i; done",
    'echo "$(npm -v)"',
    "echo `npm -v`",
    "diff <(npm ls) old",
    "bash -lc 'cd web && npm i'",
    "/bin/zsh -c \"sh -c 'npm i'\"",
    "2>/dev/null npm i",
    "'npm' i",
    "/usr/bin/npm i",
    "cat <<-'END' > notes\n\tdon't\n\tEND\nnpm i",
    "echo $((1 << 2))\nnpm i",
    "ls \\\n && npm i",
    "# don't\nnpm i",
    'pwsh -NoProfile -Command "Set-Location web; npm i"',
    "cmd.exe /c NPM.cmd i",
    'cmd //c "echo don\'t & call npm i"',
]
ONLY_NAMES_NPM = [
    "pnpm install",
    "npm2 i",
    "echo npm install",
    "git commit -m 'x && npm install'",
    'git commit -m "x; \\"; npm install"',
    "echo $'it\\'s; npm i'",
    "echo '$(npm -v)'",
    "echo a\\; npm",
    "cat <<END\nnpm install\nEND",
    "git commit -m \"$(cat <<'END'\ndon't (ever)\nnpm install\nEND\n)\"",
    "ls # && npm install",
    "command -v npm",
    "ls > npm",
    "tools=(npm yarn)",
    "for npm in a; do :; done",
    "node_modules/.bin/npm i",
    "python -c 'a = 1; npm = 2'",
    "echo 'cut short; npm i",
]


@pytest.mark.parametrize("line", RUNS_NPM + ONLY_NAMES_NPM)
def test_only_a_word_that_is_run_counts_as_a_program(line):
    assert matches(When("npm"), Call(line)) == (line in RUNS_NPM)


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("cd C:\\web\\; NPM install", True),
        ("& 'npm.cmd' install", True),
        ("$out = npm ls", True),
        ("if ($?) {npm ci}", True),
        ('echo "C:\\web\\"; npm i', True),
        ('echo "a `"; npm i"', False),
        ("$text = @'\nit's\nnpm install\n'@", False),
        ("<# a\nnpm i #> ls", False),
        ("$name = 'npm'", False),
    ],
)
def test_powershell_is_read_by_its_own_rules(line, runs):
    assert matches(When("npm"), of_tool("PowerShell", {"command": line})) == runs


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("cd /d C:\\web\\ && NPM install", True),
        ('echo "C:\\web\\" & npm i', True),
        ("echo don't # `stop & npm i", True),
        ('echo "it\'s" 2>&1 | call npm.cmd i', True),
        ("@echo off\r\nset A=(1)\r\n@npm ^\r\n i", True),
        ('if not exist "node modules" (npm i) else (echo ok)', True),
        ("if exist a (echo ok) else npm i", True),
        ('if "%CI%"=="1" npm ci', True),
        ("if %errorlevel% neq 0 npm ci", True),
        ("for /d %d in (*) do npm i", True),
        ('start "" /b npm start', True),
        ("echo a; npm i", False),
        ("echo a ^& npm i", False),
        ('echo "a & npm i $(npm)" {npm} `npm`', False),
        ("rem first & npm i", False),
        ("if exist npm echo ok", False),
    ],
)
def test_cmd_is_read_by_its_own_rules(line, runs):
    assert matches(When("npm"), of_tool("run_shell_command", {"command": line}, shell="cmd")) == runs


def test_cmd_keeps_its_paths_and_variables():
    call = of_tool("bash", 'cd /d db && set "A=x y" && set B=1&& .venv\\Scripts\\pytest > "it\'s.sql"', shell="cmd")
    assert (repr(call.commands[-1]), call.paths(only_written=True)) == (
        "A=x y B=1 .venv/Scripts/pytest",
        ["db/it's.sql"],
    )


@pytest.mark.parametrize(
    ("host", "cwd", "variables", "shell"),
    [
        ("qwen-code", "C:\\shop", {}, "cmd"),
        ("qwen-code", "\\\\nas\\shop", {"COMSPEC": "C:\\Windows\\CMD.EXE", "SHELL": "bash"}, "cmd"),
        ("qwen-code", "C:\\shop", {"COMSPEC": "C:\\Program Files\\pwsh.exe"}, "powershell"),
        ("qwen-code", "C:\\shop", {"COMSPEC": "cmd.exe", "MSYSTEM": "MINGW64"}, "posix"),
        ("qwen-code", "/shop", {"COMSPEC": "cmd.exe"}, "posix"),
        ("opencode", "c:/shop", {"COMSPEC": "cmd.exe"}, "powershell"),
        ("opencode", "C:\\shop", {"SHELL": "/usr/bin/bash"}, "posix"),
        ("opencode", "C:\\shop", {"SHELL": "cmd"}, "cmd"),
        ("opencode", "/shop", {}, "posix"),
        ("codex", "C:\\shop", {}, "powershell"),
        ("claude-code", "C:\\shop", {}, "posix"),
        ("pi", "C:\\shop", {}, "posix"),
    ],
)
def test_each_host_has_its_own_shell_on_windows(host, cwd, variables, shell):
    assert shell_of(host, cwd, variables) == shell


@pytest.mark.parametrize(
    ("when", "hits", "misses"),
    [
        (When("python"), ["python x.py"], ["python3 x.py", ".venv/bin/python x.py", "uv run python"]),
        (When("git push"), ["git -C app push", "git push -u origin"], ["git stash push", "git log --grep push", "git"]),
        (When("git push --force"), ["git push origin --force"], ["git push --force-with-lease", "git push; x --force"]),
        (When("python -m pytest"), ["python -u -m pytest -q"], ["python -m pip install pytest", "python pytest"]),
        (When("go test -tags e2e"), ["go test ./... -tags=e2e", "go test -tags e2e ."], ["go test -tags unit e2e"]),
        (When("rm -rf"), ["rm -fr a", "rm -r -f a", "rm -rfvi a"], ["rm -r a", "rm -rvid a"]),
        (When("git clean -x"), ["git clean -ffdx"], ["git clean -ffdn"]),
        (
            When("git commit --no-verify"),
            ["git commit -m a --no-verify", "git commit -a '--no-verify'", "git commit -mm --no-verify"],
            ["git commit -m '--no-verify'", "git commit -am --no-verify", "git commit --message --no-verify"],
        ),
        (When("git commit -n"), ["git commit -nm a", "git commit -m -m -n"], ["git commit -mnew", "git commit -m -n"]),
        (When("go test -v"), ["go test -v"], ["go test -cover"]),
        (When("make test-*"), ["make test-unit"], ["make test"]),
        (When("./bin/test"), ["bin/test"], ["test"]),
        (When("rm", having=("*.db",)), ["rm -f a b.db"], ["rm a"]),
        (When("git add", unquoted="[("), ["git add a/[id].ts", "git add a/(b)/c"], ["git add 'a/[id]' b/\\[c"]),
        (When("pip install", unless=("--user",)), ["pip install --user a; pip install b"], ["pip install a --user"]),
        (
            When("pytest", unless=("PYTHONPATH=",)),
            ["A=1 pytest", "PYTHONPATH=. ls; pytest"],
            ["PYTHONPATH=. pytest", "export PYTHONPATH=.; pytest", "env PYTHONPATH=. bash -c pytest"],
        ),
        (When("npm test", unless_after=("cd web",)), ["cd api; npm test", "npm test; cd web"], ["cd ./web/; npm test"]),
        (When(path=".env"), ["cat app/.env", "echo a >> .env"], ["cat .env.example", "echo 'see .env'"]),
        (When(path="db/*.sql", writing=True), ["cd db && echo > a.sql"], ["cat db/a.sql", "echo > old/db/a.sql"]),
    ],
)
def test_a_shape_covers_its_calls_and_no_others(when, hits, misses):
    assert [line for line in hits + misses if matches(when, Call(line))] == hits
    texts = [first_look.text_of({"command": line}, "", None) for line in hits]
    assert [word for word in first_look.needed_words(when) for text in texts if word not in text] == []


def test_a_variable_set_in_powershell_excuses_a_command():
    when = When("pytest", unless=("PYTHONUTF8=1",))
    assert not matches(when, Call("$env:PYTHONUTF8 = '1'; pytest", powershell=True))
    assert matches(when, Call("$env:PYTHONUTF8='0'; pytest", powershell=True))


@pytest.mark.parametrize(
    ("tool", "given", "hit"),
    [
        ("Edit", {"file_path": "C:\\Shop\\src\\gen\\api\\a.ts"}, True),
        ("write", {"path": "gen/a.ts"}, True),
        ("apply_patch", {"command": "*** Begin Patch\n*** Update File: gen/a.ts\n@@\n*** End Patch"}, True),
        ("shell", {"command": ["bash", "-lc", "echo 'a' > gen/a.ts"]}, True),
        ("Read", {"file_path": "gen/a.ts"}, False),
        ("Edit", {"file_path": "C:\\other\\src\\gen\\a.ts"}, False),
        ("Edit", {"file_path": 7, "new_string": "src/gen/a.ts"}, False),
    ],
)
def test_a_path_counts_from_the_top_of_the_worktree(tool, given, hit):
    call = of_tool(tool, given)
    call.cwd, call.top = "C:\\shop\\src", "C:\\shop"
    assert matches(When(path="src/gen/**/*.ts", writing=True), call) == hit


def test_an_error_is_the_same_whatever_its_paths_and_numbers():
    first = "Exit code 1\n\x1b[31m/opt/a/run.sh: line 12: python3: command not found\x1b[0m\n"
    when = When(error=errors.reduced(first))
    assert when.error == "#: line #: python3: command not found"
    assert matches(when, Call("x", error="starting\r\nC:\\b\\go.sh: line 7:  Python3: command not found"))
    assert not matches(when, Call("x", error="./go.sh: line 7: python2: command not found"))
    assert not matches(when, Call("x"))


@pytest.mark.parametrize(
    ("error", "hit", "miss"),
    [("port 5432", "no server on port 5432.", "port 54321"), ("named yaml", "named yaml", "named yaml_x")],
)
def test_an_error_that_a_person_typed_is_taken_literally(error, hit, miss):
    assert matches(When(error=error), Call(error=hit)) and not matches(When(error=error), Call(error=miss))


@pytest.mark.parametrize(
    "parts",
    [{}, {"command": "--force"}, {"command": "a && b"}, {"command": "a" * 301}, {"path": "a", "unless": ("b",)}],
)
def test_a_when_that_could_never_match_is_refused(parts):
    with pytest.raises(ValueError):
        When(**parts)


@given(st.lists(st.text("ab '\"\\$`;&|()<>#\n*中", max_size=8), max_size=4))
def test_quoted_arguments_come_back_as_they_were(arguments):
    [command] = commands(shlex.join(["run", *arguments]))
    assert command.arguments == arguments


@given(st.text("a ='\"\\$`;&|(){}<>#@\n-", max_size=40), st.booleans())
def test_no_rest_of_a_line_hides_its_first_command(rest, powershell):
    assert commands(f"first; {rest}", powershell=powershell)[0].program == "first"


@given(st.lists(st.sampled_from([*"a ='\"\\$`;&|()<>@^\n", "if ", "for ", "set ", "rem ", "=="]), max_size=30))
def test_no_rest_of_a_line_for_cmd_hides_its_first_command(rest):
    assert of_tool("monitor", f"first & {''.join(rest)}", shell="cmd").commands[0].program == "first"


def test_deep_nesting_ends():
    assert commands("first; " + "$(" * 50_000)[0].program == "first"
