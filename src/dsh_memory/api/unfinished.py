"""Every way into a store first finishes an erasure that was cut short. Almost always there is none."""

from contextlib import suppress

from ..base import files
from ..base.errors import Error
from ..state import kinds
from ..vault import erasure, unmasked
from ..vault.erasure import Erasure
from ..vault.layout import Vault


def finish_erasing(vault: Vault) -> Erasure | None:
    """Finish an erasure and return it. It does not wait for a busy cache, and leaves a failure for `status` to show."""
    done = None
    with suppress(Error, OSError):
        if erasure.is_unfinished(vault) or unmasked.exist(vault) or files.modified(kinds.SYNC_WORK.within(vault.local)):
            from ..erase import finish, from_elsewhere

            done = finish.leftovers(vault, wait=0)
            if not files.modified(kinds.SYNC_WORK.within(vault.local)):  # A sync that is at work does this itself.
                from_elsewhere.erase(vault, wait=0)
    return done
