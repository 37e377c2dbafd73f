"""The one place where an experiment's lives are spread over processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from pri_lab.stopping import SIGNALS, Stop

Result = TypeVar("Result")
GLANCE_S = 0.1  # how often signals are looked for
PLAIN_LINES = 10  # of progress, where standard error is no terminal


class Stopped(Exception):
    """A signal came before the last job had ended."""


def run_jobs(jobs: Sequence[Callable[[], Result]], workers: int | None, stop: Stop) -> list[Result]:
    """The jobs' results, in order. No worker outlives the call."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = max(1, min(workers or cores or 1, len(jobs)))
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _serve) as pool:
        try:
            # Workers inherit the mask, and so leave a terminal's Ctrl-C to this process.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
            try:
                futures = [pool.submit(_alone, job) for job in jobs]
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            _follow(futures, stop)
        except BrokenProcessPool:
            raise OSError(0, "one ended abruptly, perhaps out of memory", "workers") from None
        finally:
            for worker in multiprocessing.active_children():
                worker.kill()
    return [future.result() for future in futures]


def _follow(futures: Sequence[Future[Result]], stop: Stop) -> None:
    waiting, total, shown = set(futures), len(futures), 0
    with tqdm(total=total, desc="Lives", unit="life", disable=None, leave=False) as bar:
        while waiting:
            done, waiting = wait(waiting, GLANCE_S, FIRST_COMPLETED)
            if stop.signal is not None:
                raise Stopped
            for future in done:
                future.result()  # a fault need not wait for the other lives
            bar.update(len(done))
            ended = total - len(waiting)
            if bar.disable and shown < ended * PLAIN_LINES // total:
                shown = ended * PLAIN_LINES // total
                print(f"{ended} of {total} lives", file=sys.stderr, flush=True)


def _serve() -> None:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a user's stage may print
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _alone(job: Callable[[], Result]) -> Result:
    # One BLAS thread is faster here, and sums in the same order on any number of cores.
    with threadpool_limits(1):
        return job()
