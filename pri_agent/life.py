"""Reading a life: the record of an agent's cycles. Reading never holds up the writer."""

import json
import os
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pri_agent.body import Body
from pri_agent.errors import InputError
from pri_agent.learners import (
    BadCoefficient,
    Coefficients,
    check_request,
    continued_header,
    new_header,
    try_out,
)
from pri_agent.life_format import (
    APPLICATION_ID,
    CHECKSUM,
    COLUMNS,
    FORMAT_VERSION,
    KIND,
    Header,
    Mark,
    Row,
    checksum,
    events_of,
)
from pri_agent.life_lock import WriterLock
from pri_agent.messages import Enacted
from pri_agent.motives import Motives
from pri_agent.snapshots import Snapshot, learner_key, revive
from pri_agent.stages import Chain

LifePath = str | os.PathLike[str]
ROWS_AT_ONCE = 1_000
SQLITE_MAGIC = b"SQLite format 3\0"
WAL_FLAG = slice(18, 19)  # the byte of SQLite's header that is 2 while a log is in use


def locate(path: LifePath) -> Path:
    """The file itself, whatever links lead to it and wherever the process moves later."""
    return Path(os.path.realpath(os.path.expanduser(path)))


def log_of(file: Path) -> Path:
    """SQLite's write-ahead log, there while a life is written and after a crash."""
    return Path(f"{file}-wal")


@contextmanager
def faults_named(path: LifePath) -> Iterator[None]:
    """Turn what the system or SQLite says about a life into one line."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            raise InputError(f"{path}: the file is damaged or cut short") from None
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


class Life:
    """A life as it stood when it was opened. Each query is brief, and leaves nothing open."""

    def __init__(self, path: LifePath) -> None:
        self.path, self._file = path, locate(path)
        self._held: tuple[os.stat_result, sqlite3.Connection] | None = None
        with self._connection() as database:
            database.execute("BEGIN")
            self._check_format(database)
            table = dict(database.execute("SELECT key, value FROM life"))
            last = "SELECT cycle, checksum FROM cycles ORDER BY cycle DESC LIMIT 1"
            self.end = Mark(*database.execute(last).fetchone() or ())
        if (kind := table.get("kind")) not in (None, json.dumps(KIND)):
            raise InputError(f'{path}: a life of the kind {kind}, not of "{KIND}"')
        try:
            self.header = Header.from_table(table)
        except (LookupError, TypeError, ValueError, RecursionError):
            raise InputError(f"{path}: the description of the body is damaged") from None

    @property
    def cycles(self) -> int:
        return self.end.cycle

    def rows(self, after: int = 0) -> Iterator[Row]:
        """The rows after this cycle, each checked against its checksum."""
        cycle, previous = self.mark(after)
        query = f"SELECT {COLUMNS} FROM cycles WHERE cycle > ? AND cycle <= ? ORDER BY cycle"
        while cycle < self.cycles:
            last = min(cycle + ROWS_AT_ONCE, self.cycles)
            for row in self._query(query, cycle, last):
                try:
                    if checksum(row, previous) != row[CHECKSUM]:
                        break
                except TypeError:
                    break
                cycle, previous = cycle + 1, row[CHECKSUM]
                yield row
            if cycle != last:
                raise InputError(f"{self.path}: cycle {cycle + 1:,} is damaged")

    def enacted(self, after: int = 0, body: Body | None = None) -> Iterator[Enacted]:
        """The cycles after this one, their primaries numbered as in `body` or the life's own."""
        return (event for event in self.history(after, body) if isinstance(event, Enacted))

    def history(self, after: int = 0, body: Body | None = None) -> Iterator[Enacted | Motives]:
        """The same, with the motives before each cycle at which a run began or they were set."""
        for row in self.rows(after):
            try:
                yield from events_of(row, body or self.header.body)
            except (LookupError, TypeError, ValueError) as error:
                raise InputError(f"{self.path}: cycle {row[0]:,} is damaged: {error}") from None

    def settings(self) -> list[tuple[int, dict[str, Any]]]:
        """The settings, valences among them, each with the cycle from which they held."""
        query = "SELECT cycle, settings FROM cycles WHERE settings IS NOT NULL AND cycle <= ?"
        return [(cycle, json.loads(text)) for cycle, text in self._query(query, self.cycles)]

    def mark(self, cycle: int) -> Mark:
        if cycle == 0:
            return Mark()
        for (found,) in self._query("SELECT checksum FROM cycles WHERE cycle = ?", cycle):
            return Mark(cycle, found)
        raise InputError(f"{self.path}: cycle {cycle:,} is missing")

    def snapshot(self, header: Header) -> Snapshot | None:
        """The snapshot, if there is one that this learner can use."""
        query = "SELECT cycle, stage, data FROM snapshots WHERE learner = ? AND cycle <= ?"
        try:
            found = self._query(query, learner_key(header), self.cycles)
        except InputError:
            return None
        if len({cycle for cycle, _, _ in found}) != 1:
            return None
        return Snapshot(found[0][0], {stage: data for _, stage, data in found})

    def continued(
        self, body: Body, method: str | None, seed: int | None, coefficients: Coefficients = None
    ) -> Header:
        """The header with which to go on. Raises if the life and the request disagree."""
        try:
            return continued_header(self.header, body, method, seed, coefficients)
        except BadCoefficient:
            raise
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from None

    def revive(self, header: Header) -> tuple[Chain, int]:
        """The stages that this header describes, at the life's end, and the cycles relived."""
        history = partial(self.history, body=header.body)
        return revive(header, self.snapshot(header), history, self.cycles)

    def hold(self) -> None:
        """Stay readable even if the file is moved or deleted."""
        with faults_named(self.path):
            database = _connect(self._file, "immutable=1")
            weakref.finalize(self, database.close)
            self._held = self._file.stat(), database

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_held": None}

    def _query(self, query: str, *values: object) -> list[Any]:
        with self._connection() as database:
            return database.execute(query, values).fetchall()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        file = self._file
        with faults_named(self.path):
            if self._held and not (file.exists() and os.path.samestat(self._held[0], file.stat())):
                yield self._held[1]
            else:
                with closing(_connect(file, self._access())) as database:
                    yield database

    def _access(self) -> str:
        """How to open the file so that SQLite puts nothing beside it."""
        status = self._file.stat()
        if not self._file.is_file():
            what = "a folder" if self._file.is_dir() else "a device or pipe"
            raise InputError(f"{self.path}: {what}, not a life file")
        # Opening the file by hand would cancel the locks of a writer in this process.
        if status.st_size and log_of(self._file).exists():
            return "mode=ro"
        with self._file.open("rb") as file:
            start = file.read(100)
        if not start.startswith(SQLITE_MAGIC):
            raise InputError(f"{self.path}: {'not a life' if start else 'the file is empty'}")
        return "immutable=1" if start[WAL_FLAG] == b"\2" else "mode=ro"

    def _check_format(self, database: sqlite3.Connection) -> None:
        application, version, pages, page_bytes = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "page_count", "page_size")
        )
        if application != APPLICATION_ID:
            raise InputError(f"{self.path}: not a life, but some other SQLite database")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{self.path}: a life in format {version}, but this release reads up to "
                f"{FORMAT_VERSION}; upgrade pri_agent"
            )
        # SQLite fills a cut page with zeros, and overlooks missing ones while there is a log.
        parts = [part for part in (log_of(self._file), self._file) if part.exists()]
        if sum(part.stat().st_size for part in parts) < pages * page_bytes:
            raise InputError(f"{self.path}: the file is damaged or cut short")


def _connect(file: Path, access: str) -> sqlite3.Connection:
    uri = f"{file.as_uri()}?{access}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def open_to_continue(
    path: LifePath, body: Body, method: str | None, seed: int | None, coefficients: Coefficients
) -> tuple[Header, Life | None]:
    """The header to go on with, and the life so far if there is one. Nothing is written."""
    check_request(body, method, seed)
    file = locate(path)
    with faults_named(path):
        if not file.parent.is_dir():
            raise InputError(f"{path}: there is no folder {file.parent}")
        if str(path).endswith(os.sep):
            raise InputError(f"{path}: a folder, not a life file")
        unborn = not file.exists() or (file.is_file() and file.stat().st_size == 0)
        life = None if unborn else Life(path)
        for each, what in ((file, "file"), (file.parent, "folder")):
            if each.exists() and not os.access(each, os.W_OK):
                raise InputError(f"{path}: the {what} is read-only")
    if life is None:
        return new_header(body, method, seed, coefficients), None
    return replace(life.continued(body, method, seed, coefficients), learning=True), life


def check_life(
    path: LifePath | None,
    body: Body,
    method: str | None = None,
    seed: int | None = None,
    coefficients: Coefficients = None,
) -> Life | None:
    """Raise what a run would, touching nothing. Gives the life, if it has begun."""
    if path is None:
        header, life = new_header(body, method, seed, coefficients), None
    else:
        header, life = open_to_continue(path, body, method, seed, coefficients)
        with faults_named(path):
            WriterLock(locate(path)).check_free()
    try_out(header)
    return life
