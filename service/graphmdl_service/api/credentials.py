"""What stands in for the token in a browser. All of it is signed with the token, and ends when that changes.

A ticket is the one-time part of the link that `up` prints. It buys a session: a cookie that allows reading,
and a key that allows changes. The page keeps the key in its own storage, because a browser also sends the
cookie along with forged requests, and to every other port of the host.

A session holds only while its file is in the folder of sessions. So signing out ends it for good, even if
someone has copied the cookie and the key, and a restart of the server signs nobody in or out.
"""

import hmac
import secrets
import time
from pathlib import Path

TICKET_SECONDS = 600
SESSION_SECONDS = 30 * 86400


class Credentials:
    """Issues and checks tickets."""

    def __init__(self, token: str) -> None:
        self._token = token
        self._since = time.time()  # Which tickets were spent before is not known.
        self._spent: set[str] = set()

    def is_token(self, given: str) -> bool:
        return _same(given, self._token)

    def new_ticket(self) -> str:
        return self._issue("ticket")

    def spend_ticket(self, given: str) -> bool:
        oldest = max(self._since, time.time() - TICKET_SECONDS)
        if given in self._spent or not self._holds(given, "ticket", oldest):
            return False
        self._spent.add(given)
        return True

    def _issue(self, purpose: str) -> str:
        stamp = f"{time.time_ns() // 1_000_000:x}-{secrets.token_hex(2)}"
        return f"{stamp}.{self._signature(purpose, stamp)}"

    def _holds(self, given: str, purpose: str, oldest: float) -> bool:
        stamp, _, signature = given.partition(".")
        is_ours = _same(signature, self._signature(purpose, stamp))
        return is_ours and int(stamp.partition("-")[0], 16) >= int(1000 * oldest)

    def _signature(self, purpose: str, text: str) -> str:
        return hmac.digest(self._token.encode(), f"{purpose}\n{text}".encode(), "sha256")[:16].hex()


class Sessions(Credentials):
    """Also keeps the sessions of signed-in browsers, as one empty file each."""

    def __init__(self, token: str, folder: Path) -> None:
        super().__init__(token)
        self._folder = folder

    def new_session(self, host: str) -> str:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file in self._folder.iterdir():
            if file.stat().st_mtime < time.time() - SESSION_SECONDS:
                file.unlink(missing_ok=True)
        session = self._issue(f"session at {host}")
        self._file_of(session).touch(mode=0o600)
        return session

    def is_session(self, given: str, host: str) -> bool:
        is_ours = self._holds(given, f"session at {host}", time.time() - SESSION_SECONDS)
        return is_ours and self._file_of(given).exists()

    def end_session(self, session: str) -> None:
        self._file_of(session).unlink(missing_ok=True)

    def key_of(self, session: str) -> str:
        return self._signature("key", session)

    def is_key(self, given: str, session: str) -> bool:
        return _same(given, self.key_of(session))

    def _file_of(self, session: str) -> Path:
        """Its name does not give the session away."""
        return self._folder / self._signature("file", session)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())
