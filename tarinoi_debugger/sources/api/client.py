"""HTTP: where a token may go, when to try again, and what each fault is called. Only GET is ever sent.

No message repeats the words of a server or of the HTTP library, since either may hold the token.
"""

import ssl
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz
from queue import Empty, SimpleQueue
from time import sleep

import httpx

from tarinoi_debugger.base import limits
from tarinoi_debugger.base.errors import InputError
from tarinoi_debugger.base.progress import Progress
from tarinoi_debugger.sources.api.address import is_loopback
from tarinoi_debugger.sources.api.certificates import ca_file, tls_context
from tarinoi_debugger.sources.api.errors import TokenNeeded, Unreachable
from tarinoi_debugger.sources.api.pages import CUT_OFF, WEB_PAGE

BACKOFF_SECONDS = (0.5, 1.0, 2.0, 4.0)
LONGEST_WAIT_SECONDS = 60
TIMEOUT = httpx.Timeout(30, connect=8)
_TICK_SECONDS = 0.1
_MOST_REDIRECTS = 5


class _Busy(Exception):
    def __init__(self, status: int, seconds: float) -> None:
        self.status, self.seconds = status, seconds


class Client:
    """`progress` is called many times a second, whatever the server does, and cancels by raising."""

    def __init__(self, address: str, token: str, progress: Progress) -> None:
        self._address, self._token, self._progress = address, token, progress
        self._closed = False
        self._receiving = threading.Lock()
        try:
            self._url = httpx.URL(address)
            self._http = httpx.Client(
                headers={"Authorization": f"Bearer {token}", "Accept": "application/x-ndjson"},
                verify=tls_context(ca_file(address)),
                timeout=TIMEOUT,
                # A proxy would carry a request for loopback, and its token, off this machine in the clear.
                trust_env=not is_loopback(address),
            )
        except (ValueError, ImportError, httpx.InvalidURL):
            raise InputError(f"{address}: this address, or the proxy set in HTTPS_PROXY, cannot be used.") from None

    def close(self) -> None:
        """Closing under a thread that is still connecting would leak its socket, so that thread closes instead."""
        self._closed = True
        if self._receiving.acquire(blocking=False):
            self._http.close()
            self._receiving.release()

    def chunks(self, cursor: str | None) -> Generator[bytes, None, None]:
        """The body of the page after the cursor."""
        url = self._url.copy_with(params={"cursor": cursor}) if cursor else self._url
        for backoff in (*BACKOFF_SECONDS, None):
            try:
                yield from self._download(url)
                return
            except _Busy as busy:
                trouble = "is limiting requests" if busy.status == 429 else "is having trouble"
                message = f"{self._address}: the server {trouble} (HTTP {busy.status})"
                if busy.seconds > LONGEST_WAIT_SECONDS:
                    raise Unreachable(f"{message}, and asks for a wait of {busy.seconds:,.0f} seconds.") from None
                if backoff is None:
                    raise Unreachable(f"{message}, after {len(BACKOFF_SECONDS) + 1} tries. Try later.") from None
                wait = max(backoff, busy.seconds)
            while wait > 0:
                self._progress()
                sleep(min(wait, _TICK_SECONDS))
                wait -= _TICK_SECONDS

    def _download(self, url: httpx.URL) -> Generator[bytes, None, None]:
        """A thread waits on the network, so that a silent server cannot hold up a cancel."""
        arrivals: SimpleQueue[bytes | Exception | None] = SimpleQueue()

        def receive() -> None:
            try:
                with self._receiving:
                    self._receive(url, arrivals.put)
                arrivals.put(None)
            except Exception as error:
                arrivals.put(error)
            if self._closed:
                self.close()

        threading.Thread(target=receive, name="api-download", daemon=True).start()
        while True:
            self._progress()
            try:
                arrival = arrivals.get(timeout=_TICK_SECONDS)
            except Empty:
                continue
            if arrival is None:
                return
            if isinstance(arrival, Exception):
                raise arrival
            yield arrival

    def _receive(self, url: httpx.URL, deliver: Callable[[bytes], None]) -> None:
        size, began = 0, False
        try:
            with closing(self._open(url)) as response:
                self._check(response)
                began = True
                for chunk in response.iter_bytes():
                    if self._closed:
                        return
                    if (size := size + len(chunk)) > limits.SOURCE_BYTES:
                        megabytes = limits.SOURCE_BYTES // limits.MEGABYTE
                        raise InputError(f"{self._address}: a page is over the limit of {megabytes:,} MB.")
                    deliver(chunk)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise (InputError(f"{self._address}: {CUT_OFF}") if began else self._not_reached(error)) from None

    def _open(self, url: httpx.URL) -> httpx.Response:
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._http.send(self._http.build_request("GET", url), stream=True)
            if response.next_request is None:
                return response
            response.close()
            url = response.next_request.url.copy_with(userinfo=b"")
            if (url.scheme, url.netloc) != (self._url.scheme, self._url.netloc):
                origin = f"{url.scheme}://{url.netloc.decode()}".replace(self._token.lower(), "(token)")
                raise InputError(
                    f"{self._address}: the server redirects to {origin}, and your token is never sent on to another "
                    "place. If the project has moved, connect with its new address."
                )
        raise InputError(f"{self._address}: the server redirects in a circle. Check the address.")

    def _check(self, response: httpx.Response) -> None:
        address, status = self._address, response.status_code
        if status == 429 or status >= 500:
            raise _Busy(status, _retry_after(response.headers.get("Retry-After", "")))
        if status == 401:
            raise TokenNeeded(f"{address}: the token was refused (HTTP 401). It may be mistyped, or have expired.")
        if status == 403:
            raise TokenNeeded(
                f"{address}: the token may not read this project (HTTP 403). Use one that was made for it."
            )
        if status == 404:
            raise InputError(f"{address}: the project was not found (HTTP 404). Check the address.")
        if status == 407:
            raise InputError(f"{address}: a proxy wants you to sign in (HTTP 407).")
        if status not in (200, 204):
            if "html" in response.headers.get("Content-Type", "").lower():
                raise InputError(f"{address}: {WEB_PAGE} (HTTP {status})")
            raise InputError(f"{address}: the server gave an unexpected answer (HTTP {status}).")

    def _not_reached(self, error: Exception) -> InputError:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, ssl.SSLCertVerificationError):
            reason = getattr(cause, "verify_message", "none was sent")
            return InputError(
                f"{self._address}: the server's certificate is not trusted ({reason}). If your studio "
                "has its own certificate authority, choose its CA file (sync --ca-file FILE)."
            )
        if isinstance(error, httpx.TimeoutException):
            return Unreachable(f"{self._address}: the server did not answer in time.")
        if isinstance(error, httpx.ProxyError):
            return Unreachable(f"{self._address}: the proxy refused the connection.")
        return Unreachable(f"{self._address}: the server cannot be reached. Check your network and the address.")


def _retry_after(header: str) -> float:
    """It is a number of seconds, or a date."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(header)
        return max(0, mktime_tz(date) - time.time() if date else float(header))
    return 0
