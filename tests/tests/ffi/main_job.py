"""The main job through the installed wheel, then cancelling and shutting down. Usage: main_job.py PORT PORT"""

import hashlib
import re
import shutil
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arc_ffi import ArcError, Host

PORT, OTHER_PORT = map(int, sys.argv[1:])
HERE = Path.cwd()

# As in a C program.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.alarm(240)


def ref(page, role):
    return re.search(rf"{role} .*?(@e\d+)", page.data["snapshot"])[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_until(holds):
    while not holds():
        time.sleep(0.02)


def serve(agent, name, port, **more):
    argv = [sys.executable, "-m", "http.server", str(port), "--bind", "127.0.0.1"]
    return agent.call(
        "arc_preview_target", action="register", name=name, cwd=HERE, argv=argv, port=port, **more
    )


def main_job(host, agent):
    assert {"read_file", "git_log", "arc_browser_act"} <= {
        tool["name"] for tool in agent.tools().data["tools"]
    }
    hit = agent.call("search_documents", query="launch date").data["hits"][0]
    assert "9 March" in agent.call("read_file", path=hit["path"], start_line=hit["start_line"]).text
    assert agent.call("search_history", text="launch date").data["commits"][0]["subject"] == "Move the launch"
    host.operate("buffer.open", workspace=HERE, path="plan.md", text="# Unsaved\n")
    assert agent.call("read_file", path="plan.md").data["source"] == "editor"

    host.operate("room.set", workspace=HERE, access="full")
    page = agent.call("arc_browser_open", url=serve(agent, "site", PORT).data["url"])
    page = agent.call("arc_browser_act", action="type", ref=ref(page, "textbox"), text="café", snapshot=True)
    assert "Saved: café" in agent.call("arc_browser_act", action="click", ref=ref(page, "button")).text
    receipt = agent.call("arc_browser_screenshot", alt="One note").data
    assert hashlib.sha256(Path(receipt["path"]).read_bytes()).hexdigest() == receipt["sha256"]
    with host.events() as events:
        shown = agent.call("arc_ui_command", verb="open_artifact", artifact_id=receipt["artifact_id"])
        assert shown.data["delivered"] == 1
        assert next(event for event in events if event["type"] == "ui_command")["verb"] == "open_artifact"
    with host.events(calls=True) as events:
        agent.call("read_file", path="plan.md")
        assert next(event for event in events if event["type"] == "call")["tool"] == "read_file"
    assert host.operate("calls", workspace=HERE).data["calls"][-1]["summary"] == 'path="plan.md"'


def interrupt_a_start(agent, interrupt):
    with ThreadPoolExecutor() as pool:
        start = pool.submit(serve, agent, "slow", OTHER_PORT, health_path="/missing", timeout_seconds=300)
        wait_until(lambda: listening(OTHER_PORT))
        interrupt()
        assert isinstance(start.exception(), ArcError)
        assert start.exception().code == "cancelled"
    wait_until(lambda: not listening(OTHER_PORT))


assert not shutil.which("arc")
with Host() as host:
    agent = host.agent(HERE, "python")
    main_job(host, agent)
    interrupt_a_start(agent, agent.cancel)
    interrupt_a_start(agent, host.close)
assert not listening(PORT)
print("done")
