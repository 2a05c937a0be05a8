"""Living beside the vault plugin: its lease, the transactions that it left, and its two small scripts."""

import hashlib
import json
import os
import shutil
import time

import pytest

from dsh_memory.base import files
from dsh_memory.base.settings import load
from dsh_memory.vault import lease, transaction
from dsh_memory.vault.layout import Vault

from support.disk import snapshot
from support.dsh_host import wait_for

NOTE, LOCK = "projects/shop/shop.md", "memory/.vault.lock"
WRITE = ("write", "append", "--target", NOTE, "--text", "More", "--apply")


def theirs(**fields):
    now = time.time()
    fresh = {"schema": "dsh-vault-lock-v2", "holder": "s9", "pid": os.getpid(), "purpose": "raw-append"}
    return json.dumps(fresh | {"heartbeat_at": now, "lease_seconds": 30, "lease_until": now + 30} | fields)


def sha(data):
    return hashlib.sha256(data).hexdigest()


def left(notes, state, operation):
    manifest = {"schema": "dsh-vault-transaction-v1", "state": state, "operations": [operation]}
    return notes.write("memory/.vault-transactions/1-a/manifest.json", json.dumps(manifest))


def test_a_living_lease_is_honoured(cli, vault, notes, monkeypatch):
    monkeypatch.setattr(lease, "WAIT", 0.1)
    notes.write(LOCK, theirs())
    assert f"process {os.getpid()} (raw-append, s9)" in cli(*WRITE, code=1).stderr
    assert not (vault / NOTE).exists()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: "", "corrupt-lock"),
        (lambda: '{"holder": "old"}', "legacy-stale"),
        (lambda: theirs(pid=2**22 + 9), "owner-process-dead"),
        (lambda: theirs(heartbeat_at=1, lease_until=2), "lease-expired"),
    ],
)
def test_an_abandoned_lease_is_cleared_and_recorded(cli, vault, notes, content, reason):
    os.utime(notes.write(LOCK, content()), (time.time() - 6,) * 2)
    cli(*WRITE)
    [record] = (vault / "memory/.vault-transactions/recoveries").iterdir()
    assert (json.loads(record.read_bytes())["reason"], (vault / LOCK).exists()) == (reason, False)


def test_our_lease_is_renewed_while_it_is_held(cli, vault, monkeypatch):
    cli(*WRITE)
    monkeypatch.setattr(lease, "HEARTBEAT", 0.1)
    with transaction.transaction(Vault(load()[0]), "testing"):
        first = json.loads(files.read_bytes(vault / LOCK))
        assert (first["schema"], first["pid"], len(first["token"])) == ("dsh-vault-lock-v2", os.getpid(), 32)
        wait_for(lambda: json.loads(files.read_bytes(vault / LOCK))["lease_until"] > first["lease_until"])
    assert not (vault / LOCK).exists()


def test_the_lock_command_holds_it_for_one_holder(cli):
    assert cli.json("lock") == {"state": "free"}
    assert cli.json("lock", "acquire", "--holder", "a")["pid"] == os.getppid()
    assert "manual-maintenance, a" in cli("lock", "acquire", "--holder", "b", code=1).stderr
    assert "is held by" in cli("gate", code=1).stdout
    assert [cli.json("lock", "release", "--holder", name)["released"] for name in "ba"] == [False, True]
    cli("gate")


@pytest.mark.parametrize(("written", "state"), [("a" * 32, "committed_recovered"), ("b" * 32, "rolled_back")])
def test_recover_unblocks_a_vault_left_in_the_middle_of_an_append(cli, notes, written, state):
    file = notes.entry("2026-03-02", written, "Port", "8443")
    notes.day("2026-03-02", Port="8443")
    manifest = left(notes, "committing", {"kind": "raw_append", "target": str(file), "entry_id": "a" * 32})
    assert cli.json("write", "recover")["pending"] == [{"transaction_id": "1-a", "state": "committing"}]
    assert "left 1 transaction unfinished" in cli("gate", code=1).stdout
    assert cli.json("write", "recover", "--apply")["recovered"][0]["state"] == state
    assert json.loads(manifest.read_bytes())["state"] == state
    cli("gate")


@pytest.mark.parametrize(("now", "then"), [(b"After\n", b"Before\n"), (b"By hand\n", b"By hand\n")])
def test_recover_restores_within_a_copy_and_spares_a_hand_edit(cli, home, vault, notes, now, then):
    hashes = {"before_sha256": sha(b"Before\n"), "after_sha256": sha(b"After\n"), "backup": "before/0000.bin"}
    left(notes, "committing", {"kind": "replace", "target": str(notes.write(NOTE, now)), **hashes})
    notes.write("memory/.vault-transactions/1-a/before/0000.bin", b"Before\n")
    copy, original = shutil.copytree(vault, home / "copy"), snapshot(vault)
    [done] = cli.json("write", "recover", "--apply", "--vault", copy)["recovered"]
    assert ((copy / NOTE).read_bytes(), bool(done["left_alone"])) == (then, now == then)
    assert snapshot(vault) == original


def test_probe_shows_what_cannot_be_seen(cli, notes):
    file = notes.write(NOTE, "a\u200bb 端口\n")
    assert "U+200B" in cli("probe", file, "ab", code=1).stdout
    assert "U+7AEF" in cli("probe", file, "端口").stdout
    assert "UTF-8" in cli("probe", notes.write(NOTE, "端口".encode("gbk")), code=1).stderr
