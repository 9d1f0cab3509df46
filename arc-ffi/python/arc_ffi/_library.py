"""The C ABI, as ctypes sees it."""

from __future__ import annotations

import ctypes
import json
import sys
from ctypes import POINTER, c_char_p, c_int32, c_uint32, c_void_p
from pathlib import Path
from typing import Any

DONE, NO_EVENT, SHUT_DOWN = 0, 3, 4

_OUT = POINTER(c_void_p)
_SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "arc_host_open": (c_int32, [c_char_p, _OUT, _OUT]),
    "arc_operate": (c_int32, [c_void_p, c_char_p, _OUT]),
    "arc_shutdown": (None, [c_void_p]),
    "arc_host_free": (None, [c_void_p]),
    "arc_agent_open": (c_int32, [c_void_p, c_char_p, _OUT, _OUT]),
    "arc_tools": (c_int32, [c_void_p, _OUT]),
    "arc_call": (c_int32, [c_void_p, c_char_p, c_char_p, _OUT]),
    "arc_cancel": (None, [c_void_p]),
    "arc_agent_free": (None, [c_void_p]),
    "arc_events_open": (c_int32, [c_void_p, _OUT]),
    "arc_events_include_calls": (c_int32, [c_void_p]),
    "arc_next_event": (c_int32, [c_void_p, c_uint32, _OUT]),
    "arc_events_free": (None, [c_void_p]),
    "arc_string_free": (None, [c_void_p]),
}

_NAME = "libarc_ffi.dylib" if sys.platform == "darwin" else "libarc_ffi.so"
lib = ctypes.CDLL(str(Path(__file__).with_name(_NAME)))
for _name, (_result, _arguments) in _SIGNATURES.items():
    _function = getattr(lib, _name)
    _function.restype, _function.argtypes = _result, _arguments


def invoke(function: Any, *arguments: object) -> tuple[int, Any]:
    """Calls a function whose last argument hands out JSON. Returns the status, and the JSON or None."""
    out = c_void_p()
    status: int = function(*arguments, ctypes.byref(out))
    try:
        return status, json.loads(ctypes.string_at(out)) if out else None
    finally:
        lib.arc_string_free(out)
