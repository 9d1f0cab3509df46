"""Arc for Python: Markdown search, Git history, previews and a loopback browser for an AI agent.

    with Host() as host:
        agent = host.agent("./notes", "reviewer")
        print(agent.call("search_documents", query="launch date").text)

Calls block and release the GIL. Every object may be shared between threads.
"""

from __future__ import annotations

import ctypes
import json
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ._library import DONE, NO_EVENT, SHUT_DOWN, invoke, lib

__all__ = ["Agent", "ArcError", "Events", "Host", "Reply"]

_Self = TypeVar("_Self", bound="_Handle")


class ArcError(Exception):
    """A refusal or a failure. Branch on `code`; `str()` gives what to tell a model."""

    def __init__(self, code: str, message: str, hint: str | None = None) -> None:
        super().__init__(code, message, hint)
        self.code, self.message, self.hint = code, message, hint

    def __str__(self) -> str:
        return f"{self.code}: {self.message}" + (f"\nhint: {self.hint}" if self.hint else "")


@dataclass(frozen=True)
class Reply:
    """`text` is for a model or a person, and `data` holds the same items."""

    text: str
    data: dict[str, Any]


def _encode(value: Mapping[str, object]) -> bytes:
    return json.dumps(dict(value), default=os.fspath).encode()


def _reply(function: Any, *arguments: object) -> Reply:
    status, envelope = invoke(function, *arguments)
    if status != DONE:
        error = envelope["error"]
        raise ArcError(error["code"], error["message"], error.get("hint"))
    return Reply(envelope["text"], envelope["data"]) if envelope else Reply("", {})


class _Handle:
    """Frees its pointer once it is closed and no call is using it, or when it is collected."""

    def __init__(self, pointer: ctypes.c_void_p, free: Callable[[ctypes.c_void_p], None]) -> None:
        self._pointer, self._lock, self._users, self._closed = pointer, threading.Lock(), 0, False
        self._free = weakref.finalize(self, free, pointer)
        # At exit a daemon thread may still be in a call, and Arc's processes end with this one anyway.
        self._free.atexit = False

    @contextmanager
    def _in_use(self) -> Iterator[ctypes.c_void_p]:
        with self._lock:
            if self._closed:
                raise ArcError("cancelled", f"this {type(self).__name__} is closed")
            self._users += 1
        try:
            yield self._pointer
        finally:
            self._release(users=1)

    def _release(self, users: int) -> None:
        with self._lock:
            self._users -= users
            unused = self._closed and self._users == 0
        if unused:
            self._free()

    def close(self) -> None:
        """Gives the handle up. Closing twice does nothing."""
        self._closed = True
        self._release(users=0)

    def __enter__(self: _Self) -> _Self:  # noqa: PYI019 (typing.Self needs Python 3.11)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Agent(_Handle):
    """A name in a room, which can call tools and do nothing else. `Host.agent` makes one."""

    def __init__(self, pointer: ctypes.c_void_p, host: Host) -> None:
        super().__init__(pointer, lib.arc_agent_free)
        self._host = host  # Collecting the host would shut it down.

    def tools(self) -> Reply:
        """`data["tools"]` has the names, descriptions and schemas, and `data["instructions"]` the prompt."""
        with self._in_use() as agent:
            return _reply(lib.arc_tools, agent)

    def call(self, tool: str, /, **arguments: object) -> Reply:
        """Calls a tool. Raises `ArcError` if it is refused."""
        with self._in_use() as agent:
            return _reply(lib.arc_call, agent, tool.replace("\0", "\\0").encode(), _encode(arguments))

    def cancel(self) -> None:
        """From another thread, ends this handle's calls in flight with `cancelled`."""
        with self._in_use() as agent:
            lib.arc_cancel(agent)


class Events(_Handle):
    """The events of every room. Counts as a listener for UI commands until it is closed."""

    def __init__(self, pointer: ctypes.c_void_p, host: Host) -> None:
        super().__init__(pointer, lib.arc_events_free)
        self._host = host

    def next(self, timeout: float) -> dict[str, Any] | None:
        """The next event, or None after `timeout` seconds. Raises `ArcError` once the host has shut down."""
        with self._in_use() as events:
            status, event = invoke(lib.arc_next_event, events, int(min(max(timeout * 1000, 0), 2**32 - 1)))
        if status not in (DONE, NO_EVENT):
            raise ArcError("cancelled" if status == SHUT_DOWN else "internal", "the events have ended")
        return dict(event) if status == DONE else None

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Yields events until the host shuts down or this is closed."""
        try:
            while True:
                # Short waits, so that Ctrl-C and `close` are noticed.
                if event := self.next(timeout=0.2):
                    yield event
        except ArcError as error:
            if error.code != "cancelled":
                raise


class Host(_Handle):
    """The operator's handle. Closing it stops all that it started."""

    def __init__(self, state_dir: str | os.PathLike[str] | None = None, **config: object) -> None:
        """Without a `state_dir` nothing outlasts the host. `config` takes max_sessions and room_quota."""
        pointer = ctypes.c_void_p()
        _reply(lib.arc_host_open, _encode({"state_dir": state_dir, **config}), ctypes.byref(pointer))
        super().__init__(pointer, lib.arc_host_free)

    def operate(self, op: str, /, **fields: object) -> Reply:
        """Runs an operator's command: `host.operate("room.set", workspace=folder, access="full")`."""
        with self._in_use() as host:
            return _reply(lib.arc_operate, host, _encode({**fields, "op": op}))

    def agent(self, workspace: str | os.PathLike[str], name: str) -> Agent:
        """The agent of that name in the room of that folder."""
        pointer = ctypes.c_void_p()
        with self._in_use() as host:
            _reply(
                lib.arc_agent_open,
                host,
                _encode({"workspace": workspace, "name": name}),
                ctypes.byref(pointer),
            )
        return Agent(pointer, self)

    def events(self, *, calls: bool = False) -> Events:
        """Listens to every room from now on. With `calls`, each call of an agent is an event too."""
        pointer = ctypes.c_void_p()
        with self._in_use() as host:
            if lib.arc_events_open(host, ctypes.byref(pointer)) != DONE:
                raise ArcError("cancelled", "the host has shut down")
        if calls:
            lib.arc_events_include_calls(pointer)
        return Events(pointer, self)

    def close(self) -> None:
        """Ends the calls in flight, and waits until every server and browser is gone."""
        if not self._closed:
            with self._in_use() as host:
                lib.arc_shutdown(host)
        super().close()
