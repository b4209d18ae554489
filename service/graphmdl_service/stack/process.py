"""Background processes that outlive the command that started them."""

import json
import os
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

from graphmdl.errors import GraphMDLError
from graphmdl_service.stack.files import private_folder

POLL_SECONDS = 0.05


def require_support() -> None:
    """Process groups and inherited locks are Unix's."""
    if not find_spec("fcntl"):
        raise GraphMDLError("the local stack needs Linux or macOS: use WSL or Docker Compose")


def _lock(file: IO[str], shared: bool) -> None:
    """Raise BlockingIOError if another process holds the file's lock."""
    require_support()
    import fcntl

    fcntl.flock(file, fcntl.LOCK_NB | (fcntl.LOCK_SH if shared else fcntl.LOCK_EX))


class Record(NamedTuple):
    pid: int
    # A digest of the settings that the process was started with.
    fingerprint: str


@dataclass(frozen=True)
class Process:
    """A named process group of the stack.

    It inherits a lock on its pid file, which the system releases when the group ends, however it ends.
    A pid is believed only while that lock is held, so a stale one is never signalled.
    """

    home: Path
    name: str

    @property
    def pid_file(self) -> Path:
        return self.home / "run" / f"{self.name}.pid"

    @property
    def log_file(self) -> Path:
        return self.home / "logs" / f"{self.name}.log"

    @property
    def ready_file(self) -> Path:
        """Exists once the process has been seen ready."""
        return self.pid_file.with_suffix(".ready")

    def record(self) -> Record | None:
        """None unless the process runs."""
        with suppress(FileNotFoundError), self.pid_file.open() as file:
            try:
                _lock(file, shared=True)
            except BlockingIOError:
                return Record(*json.load(file))
        return None

    @property
    def pid(self) -> int | None:
        record = self.record()
        return record.pid if record else None

    def spawn(self, command: Sequence[str], environment: Mapping[str, str], fingerprint: str) -> None:
        self.ready_file.unlink(missing_ok=True)
        private_folder(self.log_file.parent)
        with suppress(FileNotFoundError):
            self.log_file.replace(self.log_file.with_suffix(".previous.log"))
        self.log_file.touch(mode=0o600)
        with (
            self.log_file.open("ab") as log,
            NamedTemporaryFile("w", dir=private_folder(self.pid_file.parent), delete=False) as lock,
        ):
            _lock(lock, shared=False)
            child = subprocess.Popen(
                command,
                env=environment,
                cwd=self.pid_file.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[lock.fileno()],
                start_new_session=True,
                umask=0o077,
            )
            json.dump(Record(child.pid, fingerprint), lock)
        Path(lock.name).replace(self.pid_file)
        threading.Thread(target=child.wait, daemon=True).start()

    def stop(self, grace_seconds: float) -> None:
        """Ask the process to end, and kill it if it has not after the grace time."""
        if pid := self.pid:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGTERM)
            if not self._ends_within(grace_seconds):
                self.kill()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)  # A child that holds no lock may be left, such as a compiler.

    def kill(self) -> None:
        """SIGKILL the process and its children."""
        if pid := self.pid:
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
            if not self._ends_within(30):
                raise GraphMDLError(f"{self.name} (pid {pid}) does not end")

    def _ends_within(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while self.pid and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        time.sleep(POLL_SECONDS)  # Its sockets may close a moment after its lock.
        return self.pid is None
