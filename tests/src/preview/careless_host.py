"""Embeds Arc as a careless program might, forks, and is killed. Usage: LIBRARY FOLDER ARGUMENTS"""

import ctypes
import json
import os
import signal
import sys

library, folder, arguments = sys.argv[1:]
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD, signal.SIGTERM])

arc = ctypes.CDLL(library)
host, agent, reply = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_char_p()


def invoke(function, *given):
    encoded = (json.dumps(item).encode() if isinstance(item, dict) else item for item in given)
    assert function(*encoded, ctypes.byref(reply)) == 0, reply.value


invoke(arc.arc_host_open, {}, ctypes.byref(host))
invoke(arc.arc_operate, host, {"op": "room.set", "workspace": folder, "access": "full"})
invoke(arc.arc_agent_open, host, {"workspace": folder, "name": "victim"}, ctypes.byref(agent))
invoke(arc.arc_call, agent, b"arc_preview_target", arguments.encode())

# The copy holds every descriptor of the host's until the test closes its stdin.
if os.fork() == 0:
    sys.stdin.read()
    os._exit(0)
os.kill(os.getpid(), signal.SIGKILL)
