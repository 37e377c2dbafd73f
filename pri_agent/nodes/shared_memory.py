"""Removing the files that Fast DDS leaves in /dev/shm when a process ends abruptly.

Each piece of memory has a lock file, which its owner holds for as long as it lives.
"""

import fcntl
from contextlib import suppress
from pathlib import Path

FOLDER = Path("/dev/shm")


def locks() -> set[Path]:
    return set(FOLDER.glob("fast*_el"))


def locks_of(pid: int) -> set[Path]:
    opened = set()
    for link in Path(f"/proc/{pid}/fd").glob("*"):
        with suppress(OSError):
            opened.add(link.readlink())
    return opened & locks()


def remove(lock: Path) -> None:
    name = lock.name.removesuffix("_el")
    for each in (name, f"sem.{name}_mutex", lock.name):
        (FOLDER / each).unlink(missing_ok=True)


def sweep(earlier: set[Path]) -> None:
    """Remove the memory that has appeared since `earlier` and whose owner is dead."""
    for lock in locks() - earlier:
        with suppress(OSError), lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            remove(lock)
