"""Opening a hit of a recall by its ref."""

from ..base.errors import BadInput, NotFound
from ..evidence.expand import MAX_AROUND
from ..recall import reading_on
from ..recall.reading_on import Opened, Said
from ..recall.visibility import Visibility
from .redaction import redacting
from .store import Store

__all__ = ["Opened", "Said", "is_ref", "open_ref"]


def is_ref(store: Store, name: str) -> bool:
    """Tell whether a name is a ref. A memory that happens to have such a name comes first."""
    if not reading_on.is_ref(_bare(name)):
        return False
    try:
        store._scope.find(name)
    except NotFound:
        return True
    return False


@redacting
def open_ref(store: Store, ref: str, around: int = 0) -> Opened:
    """Return a hit's whole turn or passage, and so many more on each side. Raises NotFound or BadInput.

    A ref may come from a recall over all projects, so it opens whatever such a recall may show.
    """
    if not 0 <= around <= MAX_AROUND:
        raise BadInput(f"around must be from 0 to {MAX_AROUND}")
    return store._index.read(
        lambda view: reading_on.open_ref(view, Visibility(store._scope, view, everywhere=True), _bare(ref), around)
    )


def _bare(name: str) -> str:
    """Return a ref without what stands around it in a packet, which is easily copied with it."""
    return name.strip(" `();:.").lower().removeprefix("ref ")
