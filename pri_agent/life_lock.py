"""One writer at a time.

The lock is a transaction on an empty database beside the life. So the system frees it when its
holder dies, a forked child does not inherit it, and it holds between threads too.
"""

import errno
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

PATIENCE_S = 0.2  # long enough to outlast another process's `check_free`


class WriterLock:
    def __init__(self, life: Path) -> None:
        self._path = life.with_name(f".{life.name}.lock")
        self._database: sqlite3.Connection | None = None

    def acquire(self) -> None:
        while self._database is None:
            # The last holder deletes the file: a lock on a deleted file keeps nobody out.
            with closing(self._open("rwc")), suppress(FileNotFoundError):
                before = self._path.stat()
                database = self._lock("rwc")
                if self._path.exists() and os.path.samestat(before, self._path.stat()):
                    self._database = database
                else:
                    database.close()

    def release(self) -> None:
        if self._database:
            with suppress(OSError):
                self._path.unlink()
            self._database.close()
            self._database = None

    def check_free(self) -> None:
        """Raise if there is a writer, and create nothing."""
        with suppress(sqlite3.OperationalError):  # no lock file, so no writer
            self._lock("rw").close()

    def _open(self, mode: str) -> sqlite3.Connection:
        uri = f"{self._path.as_uri()}?mode={mode}"
        return sqlite3.connect(uri, timeout=PATIENCE_S, check_same_thread=False, uri=True)

    def _lock(self, mode: str) -> sqlite3.Connection:
        database = self._open(mode)
        try:
            database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            database.close()
            if error.sqlite_errorname == "SQLITE_BUSY":
                raise OSError(errno.EBUSY, "another run is writing this life") from None
            raise
        return database
