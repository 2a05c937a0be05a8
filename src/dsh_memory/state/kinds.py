"""This register says of each kind of state where it lies, how it is known to be current, and how it forgets.

Nothing else names a path in a state folder, and docs/store.md repeats the register as a table. An idle hook reads this
module, so it imports next to nothing.
"""

from ..base import folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

# The folders in which state lies.
STORE = "the store's state folder"
MACHINE = "the user's state folder"
LOCAL = "`.dsh-memory/local` in the store"

# The ways in which a kind forgets what has been erased.
NO_WORDS = "It holds nothing that anyone said."
WHOLE = "It is removed, and made again when it is next needed."
AT_PURGE = "A purge removes it, and a delete does not."
CLONE = "It is removed. From then on a sync keeps only the newest commit, and only if the store has all that is in it."
WHEN_IDLE = "It is removed, as it is by any command when no sync is running."
WHEN_DONE = "It names what is being erased, and is removed as the last step."
OF_PURGED = "What names a purged session is removed."
WHEN_MASKED = "It holds the erased words, and the sync or else the next command masks them and removes it."
IF_NAMED = "A failure that names or quotes what is erased is removed."
BY_SESSION = "The file of each session that had the words is removed."
IN_PLACE = "Erased words are masked in it, and what was purged is removed."
BY_PROJECT = "A purge removes those of its project, and a delete leaves them."
ON_RECOVERY = "The next write, such as a delete or a purge, first moves it into the history or drops it."
KEPT = "It may quote an error, and stays until it is replaced. If it names what is erased, you are told."


class Kind:
    """A kind is one file or folder of state, with all that lies in it."""

    def __init__(self, name: str, folder: str, holds: str, current: str, forgets: str, lock: str = "") -> None:
        """Register a kind. Whoever writes or removes it must hold the `lock`, if it has one.

        `holds`, `current` and `forgets` are sentences for the docs. `state.forget` also acts on `forgets`.
        """
        self.name, self.folder, self.holds = name, folder, holds
        self.current, self.forgets, self.lock = current, forgets, lock
        REGISTER.append(self)

    def within(self, folder: "Path") -> "Path":
        """Return its path. The caller gives the folder, because a dry run has a state folder of its own."""
        return folder / self.name

    def on_this_machine(self) -> "Path":
        """Return the path of a kind that belongs to no store."""
        from pathlib import Path

        return Path(folders.state(), self.name)


REGISTER: list[Kind] = []

_STAMPS = "Each answer has the size and times of the files that it came from."
_RECORD = "It records what happened, so it does not go out of date."
_LOCK = "The system frees a lock when its holder ends."

ARCHIVE = Kind(
    "archive", STORE, "The copy of each session.", "Each record has the size of its file of events.", IN_PLACE
)
LOG_CURSORS = Kind(
    "logs", STORE, "How far each log has been read.", "It has the log's size, time, and a hash of its ends.", OF_PURGED
)
CLAIMS = Kind("claims", STORE, "Which session owns a turn that forks repeat.", _RECORD, NO_WORDS)
LATEST = Kind("latest", STORE, "The newest sessions of each worktree.", "It is renewed with the archive.", NO_WORDS)
LEARNING_CURSORS = Kind(
    "cursors",
    STORE,
    "How far each session has been learned.",
    "It has the ids of the store and of the session's copy.",
    NO_WORDS,
)
MODEL_CORRECTIONS = Kind("marks", STORE, "The corrections that a model pointed out.", _RECORD, BY_SESSION)
MODELS = Kind("models", STORE, "How well each model tells what lasts from a task.", _RECORD, NO_WORDS)
TRAJECTORIES = Kind(
    "review", STORE, "What `review` found in each session.", "It has a version and the archive's running hash.", WHOLE
)
REQUESTS = Kind(
    "requests.json", STORE, "The terms of what was asked for.", "It has a version and each session's cursor.", WHOLE
)
SHELL_CALLS = Kind("calls.json", STORE, "How the shell calls of recent sessions ended.", _STAMPS, WHOLE)
PRECEDENTS = Kind("precedents.json", STORE, "What followed each error before.", "It is renewed with the calls.", WHOLE)
INDEX = Kind(
    "index", STORE, "The search index.", "Its manifest has a version and each file's size and times.", WHOLE, "index"
)
UNINDEXED = Kind("unindexed", STORE, "The sessions that changed since the index looked.", _RECORD, NO_WORDS)
VECTORS = Kind(
    "vectors", STORE, "The vectors for recall by meaning.", "It has the model's name and each source's stamp.", WHOLE
)
GATE = Kind("gate.json", STORE, "The gate's answers for each file.", _STAMPS, WHOLE)
OUTDATED_DAYS = Kind("days.json", STORE, "Which sections of recent day notes are outdated.", _STAMPS, WHOLE)
REMINDERS = Kind("reminders", STORE, "The reminders that hold in each working directory.", _STAMPS, WHOLE)
LAST_GOOD = Kind("packets", STORE, "The last good packet of each host and working directory.", _STAMPS, WHOLE)
STALE = Kind("stale.json", STORE, "Which citations and named files still check out.", _STAMPS, NO_WORDS)
BLOBS = Kind("sync.json", STORE, "Git's name for the content of each file.", _STAMPS, WHOLE)
LEDGER_SNAPSHOT = Kind("ledger.json", STORE, "The last snapshot of the ledger.", _RECORD, AT_PURGE)
USAGE = Kind("usage", STORE, "Which memories and rules reached which session.", _RECORD, OF_PURGED)
ACTIVITY = Kind("activity", STORE, "Last runs, failures and tokens spent.", _RECORD, IF_NAMED)
LAST_ERASURE = Kind("erased", STORE, "The id of the last delete or purge.", _RECORD, NO_WORDS)
OWNER = Kind("store.json", STORE, "The id and place of its store.", "It is compared with the store.", NO_WORDS)
LOCKS = Kind("locks", STORE, "Locks between processes.", _LOCK, NO_WORDS)

MODES = Kind("modes", MACHINE, "The sessions in which memory was off or read-only.", _RECORD, NO_WORDS)
FIRST_COMMITS = Kind(
    "commits", MACHINE, "The first commit of each clone.", "It is looked up again when the origin changes.", NO_WORDS
)
CONTEXTS = Kind("contexts", MACHINE, "The ids of what each context was shown.", "It is dropped with age.", NO_WORDS)
HOOK_RUNS = Kind("hooks", MACHINE, "When each hook last ran, and why it failed.", _RECORD, KEPT)
HOOK_SETTINGS = Kind("hook-settings", MACHINE, "What tool hooks need of the settings.", _STAMPS, NO_WORDS)
HOOK_STORES = Kind("hook-stores", MACHINE, "Which store has a hook's last good packet.", _STAMPS, NO_WORDS)
DSH_START = Kind("dsh.json", MACHINE, "What the DSH bundle saw when it last started.", _RECORD, KEPT)
STORES_LOCK = Kind("stores.lock", MACHINE, "The lock that is held to move a state folder.", _LOCK, NO_WORDS)
VERSIONS = Kind("versions.json", MACHINE, "The version of each host.", "It has the program's size and times.", NO_WORDS)
POINTERS = Kind(
    "opencode", MACHINE, "A pointer to each session in OpenCode's database.", "It has its session's time.", NO_WORDS
)
MADE_BY_SETUP = Kind("made", MACHINE, "Which of a host's files and keys `setup` made.", _RECORD, NO_WORDS)

STORE_ID = Kind("id", LOCAL, "The id by which the store and its state folder find each other.", _RECORD, NO_WORDS)
KEPT_MODES = Kind("modes", LOCAL, "A second record of the sessions' modes.", _RECORD, NO_WORDS)
SYNC_POSITION = Kind(
    "sync.json", LOCAL, "The remote, the last commit that was merged, and hashes of synced files.", _RECORD, NO_WORDS
)
SYNC_CLONE = Kind("sync.git", LOCAL, "A bare clone of the remote.", "Every sync fetches first.", CLONE)
SYNC_WORK = Kind("sync.work", LOCAL, "The clone while a sync uses it.", "It lasts for one sync.", WHEN_IDLE)
SYNC_LOCK = Kind("sync.lock", LOCAL, "The lock that a sync holds.", _LOCK, NO_WORDS)
WRITE_LOCK = Kind("write.lock", LOCAL, "The lock that a write holds.", _LOCK, NO_WORDS)
ERASE_LOCK = Kind("erase.lock", LOCAL, "The lock that a delete or a purge holds.", _LOCK, NO_WORDS)
ERASURE = Kind("erasure.json", LOCAL, "The delete or purge that is under way or was cut short.", _RECORD, WHEN_DONE)
UNMASKED = Kind("unmasked.json", LOCAL, "The erased memories that a sync has just removed.", _RECORD, WHEN_MASKED)
PENDING = Kind("pending", LOCAL, "The write that is under way or was cut short.", _RECORD, ON_RECOVERY)
JOURNAL = Kind("journal", LOCAL, "The history, with each file as it was before a change.", _RECORD, IN_PLACE)
BOARDS = Kind("boards", LOCAL, "The boards of approved briefs.", _RECORD, BY_PROJECT)
GIT_IGNORE = Kind(".gitignore", LOCAL, "A line that keeps this folder out of git.", "It never changes.", NO_WORDS)
