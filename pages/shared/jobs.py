"""Run a study's long work on a thread, so that it outlives the page that started it."""

import atexit
import logging
import threading
from collections.abc import Callable
from pathlib import Path

from aspectlens._util.errors import InputError
from aspectlens._util.progress import Progress

_log = logging.getLogger(__name__)

_GRACE_SECONDS = 5

Work = Callable[[Progress], object]


class _CancelledError(BaseException):
    """Stops a job. It is no `Exception`, so that no library on the way up can catch it."""


class Job:
    """Work on a thread of its own, with its progress, its result or its error."""

    def __init__(self, work: Work) -> None:
        self.status: tuple[str, int, int] = ("Starting", 0, 1)  # stage, done, total
        self.result: object = None
        self.error: str | None = None
        self.cancelled = False
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def cancel(self) -> None:
        """Stop at the next report of progress. What was committed is kept."""
        self.cancelled = True

    def wait(self, seconds: float | None = None) -> None:
        self._thread.join(seconds)

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise _CancelledError
        self.status = (stage, done, total)

    def _run(self, work: Work) -> None:
        atexit.register(self._stop_with_the_program)
        try:
            self.result = work(self._report)
        except _CancelledError:
            pass
        except InputError as error:
            self.error = str(error)
        except Exception as error:
            # Python closes its thread pools before `atexit` can cancel the job that uses one.
            if not (isinstance(error, RuntimeError) and str(error).endswith("shutdown")):
                _log.exception("A job failed")
            self.error = (
                f"The work stopped unexpectedly ({type(error).__name__}: {error}). "
                "What was finished is kept; the terminal has the details."
            )
        finally:
            atexit.unregister(self._stop_with_the_program)

    def _stop_with_the_program(self) -> None:
        """Stop first, since a thread ended in mid-step aborts Python and leaves UMAP running."""
        self.cancel()
        self.wait(_GRACE_SECONDS)


class Jobs:
    """The latest job of one kind for each study."""

    def __init__(self) -> None:
        self._jobs: dict[Path, Job] = {}
        self._lock = threading.Lock()

    def get(self, folder: Path) -> Job | None:
        return self._jobs.get(folder)

    def is_running(self, folder: Path) -> bool:
        job = self.get(folder)
        return job is not None and job.running

    def forget(self, folder: Path) -> None:
        """Cancel the study's job, and leave no trace of how it ended."""
        with self._lock:
            if (job := self._jobs.pop(folder, None)) is not None:
                job.cancel()

    def start(self, folder: Path, work: Work) -> Job:
        """Start the work, unless the study already has a job running, which is returned."""
        with self._lock:
            if not self.is_running(folder):
                self._jobs[folder] = Job(work)
            return self._jobs[folder]
