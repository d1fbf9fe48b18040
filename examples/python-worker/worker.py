#!/usr/bin/env python3
"""A rewindq worker in Python's standard library, running one job at a time.

    REWINDQ_DB=http://127.0.0.1:7766 REWINDQ_TOKEN=... python3 worker.py

docs/protocol.md describes the one call that it makes, the exchange.
"""

import http.client
import json
import os
import secrets
import signal
import socket
import sys
import threading
import time
import traceback
import urllib.error
import urllib.request

MAX_RESULT_BYTES = 512 << 10


def greet(payload, stop):
    return f"Hello, {payload['name']}"


def nap(payload, stop):
    """A long handler watches stop, which is set at a cancel, a timeout or a lost lease."""
    if stop.wait(payload["seconds"]):
        raise InterruptedError("told to stop")


HANDLERS = {"greet": greet, "nap": nap}


class Attempt(threading.Thread):
    """Runs a handler, leaving the main thread free to send heartbeats."""

    def __init__(self, claim):
        super().__init__(daemon=True)
        self.claim, self.id = claim, claim["claim"]
        self.stop = threading.Event()
        self.told_to_stop = False
        self.report = None

    def run(self):
        self.report = {"claim": self.id, **self.outcome()}

    def outcome(self):
        handler = HANDLERS.get(self.claim["task"])
        if handler is None:
            return {"outcome": "failed", "cause": "unknown_task", "error": "no handler for this task"}
        timeout = Alarm(self.claim.get("timeout_seconds", threading.TIMEOUT_MAX), self.stop.set)
        try:
            result = handler(self.claim["payload"], self.stop)
            if len(json.dumps(result, allow_nan=False)) > MAX_RESULT_BYTES:
                raise ValueError("the result is too large to store")
            return {"outcome": "succeeded", "result": result}
        except (Exception, SystemExit):
            cause = "timeout" if timeout.expired() else "error"
            return {"outcome": "failed", "cause": cause, "error": traceback.format_exc()}
        finally:
            timeout.cancel()


class Alarm(threading.Timer):
    """Calls a function in some seconds, unless it is cancelled."""

    def __init__(self, seconds, function):
        super().__init__(seconds, function)
        self.daemon, self.due = True, time.monotonic() + seconds
        self.start()

    def expired(self):
        return time.monotonic() >= self.due


class Worker:
    def __init__(self, url, token):
        self.url = url.rstrip("/") + "/v1/exchange"
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.info = {
            "id": secrets.token_hex(8),
            "name": f"{socket.gethostname()}:{os.getpid()}",
            "tasks": list(HANDLERS),
            "concurrency": 1,
        }
        self.turn = 0
        self.lease = 30  # seconds; each reply says how long it really is
        self.leaving = False

    def run(self):
        while not self.leaving:
            reply, stop_by = self.exchange(free=1, wait_seconds=1)
            # A claim that came too late is not listed next time, so it is delivered again.
            if reply["claims"] and time.monotonic() < stop_by:
                self.see_through(Attempt(reply["claims"][0]), stop_by)
        self.exchange(leaving=True)

    def see_through(self, attempt, stop_by):
        attempt.start()
        while attempt.is_alive():
            lease_end = Alarm(stop_by - time.monotonic(), attempt.stop.set)
            attempt.join(min(self.lease / 6, 1))
            if attempt.is_alive():
                held = "stopping" if attempt.told_to_stop else "holding"
                reply, stop_by = self.exchange(**{held: [attempt.id]})
                if reply.get("cancelled") or reply.get("ended"):
                    attempt.told_to_stop = True
                    attempt.stop.set()
            lease_end.cancel()
        self.exchange(reports=[attempt.report])

    def exchange(self, **fields):
        """Sends until it gets through. Returns the reply, and when handlers must
        stop if there is no other: with a third of the lease still to go."""
        while True:
            self.turn += 1
            body = json.dumps({"worker": self.info, "turn": self.turn, **fields}).encode()
            request = urllib.request.Request(self.url, body, self.headers)
            sent = time.monotonic()
            try:
                with urllib.request.urlopen(request, timeout=fields.get("wait_seconds", 0) + self.lease / 3) as response:
                    reply = json.load(response)
                self.lease = reply["lease_seconds"]
                return reply, sent + self.lease * 2 / 3
            except (OSError, http.client.HTTPException) as error:
                if isinstance(error, urllib.error.HTTPError) and error.code < 500:
                    sys.exit(f"refused: {error.read().decode()}")
                print(f"cannot reach the queue, trying again: {error}", file=sys.stderr)
                time.sleep(min(self.lease / 10, 1))

    def leave(self, number, _frame):
        """The first signal lets the job finish; the second ends the process."""
        self.leaving = True
        signal.signal(number, signal.SIG_DFL)


if __name__ == "__main__":
    worker = Worker(os.environ.get("REWINDQ_DB", "http://127.0.0.1:7766"), os.environ.get("REWINDQ_TOKEN", ""))
    signal.signal(signal.SIGINT, worker.leave)
    signal.signal(signal.SIGTERM, worker.leave)
    worker.run()
