"""A client for the Stack Exchange API that keeps each page, waits when told to, and goes on where it stopped."""

import hashlib
import json
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from misstep.features.program.caching import cache_folder
from misstep.features.program.errors import InputError
from misstep.pipelines.support import progress
from misstep.pipelines.support.journal import Journal

Question = dict[str, Any]

_QUERY = {"site": "stackoverflow", "tagged": "python", "filter": "withbody", "sort": "creation", "order": "desc"}
_PAGE_SIZE = 100
_PAGES_IN_A_QUERY = 25  # the most that a client without a key may ask for
_PAUSES_BEFORE_RETRIES = (2, 10, 30)
_PASSING_ERRORS = ("internal_error", "temporarily_unavailable")
_TIMEOUT = 60


class StackExchange:
    def __init__(self, url: str, key: str | None = None, sleep: Callable[[float], None] = time.sleep) -> None:
        if not url.startswith(("https://", "http://")):
            raise InputError(f"{url} is not a web address; give one that starts with https://.")
        self._url = url.rstrip("/")
        self._key = key
        self._sleep = sleep
        self._journal = Journal(
            cache_folder() / "stackexchange" / f"{hashlib.sha256(self._url.encode()).hexdigest()[:12]}.jsonl"
        )
        self._questions: dict[int, Question] = {}
        self._not_before = 0.0
        for page in self._journal.additions():
            self._take(page)

    def questions(self, count: int) -> list[Question]:
        """Python questions from the newest back, starting with those that earlier runs fetched."""
        with progress.task("Fetching questions", count) as advance:
            advance(min(count, len(self._questions)))
            while len(self._questions) < count and self._query(count, advance):
                pass
        return list(self._questions.values())[:count]

    def _query(self, count: int, advance: Callable[[int], None]) -> bool:
        """Page through the questions older than those at hand. Returns whether another query could find more."""
        at_start = len(self._questions)
        dates = [question["creation_date"] for question in self._questions.values()]
        window = {"todate": min(dates)} if dates else {}
        for number in range(1, _PAGES_IN_A_QUERY + 1):
            reply = self._request({**_QUERY, **window, "pagesize": _PAGE_SIZE, "page": number})
            page = {"items": reply["items"], "not_before": time.time() + reply.get("backoff", 0)}
            self._journal.add(page)
            advance(self._take(page))
            if not reply.get("has_more") or len(self._questions) >= count:
                return False
            if reply.get("quota_remaining") == 0:
                raise self._stopped("today's quota is spent", "tomorrow, or with a key in STACK_EXCHANGE_KEY")
        return len(self._questions) > at_start

    def _take(self, page: dict[str, Any]) -> int:
        before = len(self._questions)
        self._questions.update((question["question_id"], question) for question in page["items"])
        self._not_before = page["not_before"]
        return len(self._questions) - before

    def _request(self, query: dict[str, Any]) -> dict[str, Any]:
        address = f"{self._url}/questions?{urlencode({**query, 'key': self._key} if self._key else query)}"
        cause = ""
        for pause in (self._not_before - time.time(), *_PAUSES_BEFORE_RETRIES):
            if pause > 0:
                self._sleep(pause)
            try:
                reply = _fetch(address)
            except (OSError, HTTPException, ValueError) as error:
                cause = str(getattr(error, "reason", error))
                continue
            if "items" in reply:
                return reply
            cause = f"{reply['error_name']}: {reply.get('error_message', 'no details')}"
            if reply["error_name"] not in _PASSING_ERRORS:
                break
        raise self._stopped(cause, "later")

    def _stopped(self, cause: str, when: str) -> InputError:
        return InputError(
            f"{self._url} gave no more after {len(self._questions):,} questions ({cause}); they are kept, "
            f"so run the same command {when} to go on."
        )


def _fetch(address: str) -> dict[str, Any]:
    try:
        response = urlopen(Request(address, headers={"Accept-Encoding": "gzip"}), timeout=_TIMEOUT)
    except HTTPError as refusal:  # the API explains itself in the body
        response = refusal
    with response:
        body = response.read()
    with suppress(zlib.error):  # a proxy may have unpacked it
        body = zlib.decompress(body, wbits=zlib.MAX_WBITS | 32)
    with suppress(ValueError):
        reply = json.loads(body)
        if isinstance(reply, dict) and reply.keys() & {"items", "error_name"}:
            return reply
    raise ValueError(f"HTTP {response.status}, and not the API's JSON")
