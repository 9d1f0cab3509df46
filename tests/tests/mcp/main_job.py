"""The main job through `arc mcp`, with the official Python client. Usage: main_job.py ARC MODE PORT"""

import asyncio
import base64
import hashlib
import json
import os
import re
import subprocess
import sys

from mcp import Client, StdioServerParameters

ARC, MODE, PORT = sys.argv[1:]


def operate(*words):
    return json.loads(subprocess.check_output([ARC, "--json", *words]))["data"]


def ref(text, role):
    return re.search(rf"{role} .*?(@e\d+)", text)[1]


async def main_job(client):
    async def call(tool, **arguments):
        result = await client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    assert "cite file and line" in client.instructions
    assert "plan.md" in await call("search_documents", query="launch date")
    assert "5: The launch date is 9 March." in await call("read_file", path="plan.md", start_line=5)
    assert "Move the launch" in await call("search_history", text="launch date")

    url = f"http://127.0.0.1:{PORT}/"
    refused = await client.call_tool("arc_browser_open", {"url": url})
    assert refused.is_error
    assert "full_access_required" in refused.content[0].text
    operate("room", "set", "--access", "full")

    argv = [sys.executable, "-m", "http.server", PORT, "--bind", "127.0.0.1"]
    await call("arc_preview_target", action="register", name="site", cwd=os.getcwd(), argv=argv, port=PORT)
    page = await call("arc_browser_open", url=url)
    page = await call("arc_browser_act", action="type", ref=ref(page, "textbox"), text="café", snapshot=True)
    assert "Saved: café" in await call("arc_browser_act", action="click", ref=ref(page, "button"))

    _, image = (await client.call_tool("arc_browser_screenshot", {"alt": "One note"})).content
    [receipt] = operate("artifact", "list")["artifacts"]
    assert hashlib.sha256(base64.b64decode(image.data)).hexdigest() == receipt["sha256"]
    again = await client.call_tool("arc_artifact", {"action": "get", "artifact_id": receipt["artifact_id"]})
    assert again.content[1].data == image.data
    await call("arc_ui_command", verb="open_preview", artifact_id=receipt["artifact_id"])
    assert len(operate("session", "list")["sessions"]) == 1


async def main():
    changed = asyncio.Event()

    async def on_message(message):
        if "ToolListChanged" in repr(message):
            changed.set()

    server = StdioServerParameters(command=ARC, args=["mcp"], env=dict(os.environ))
    async with Client(server, mode=MODE, message_handler=on_message) as client:
        assert (client.protocol_version >= "2026-07-28") == (MODE == "auto")
        await main_job(client)
        if MODE == "legacy":
            operate("room", "set", "--folder", "off")
            await changed.wait()
        else:
            async with client.listen(tools_list_changed=True) as changes:
                operate("room", "set", "--folder", "off")
                await anext(aiter(changes))
        assert "read_file" not in [tool.name for tool in (await client.list_tools()).tools]
    print("done")


asyncio.run(asyncio.wait_for(main(), 240))
