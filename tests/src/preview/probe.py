"""A target that does one thing for each request: GET /VERB/ARGUMENT answers "ok RESULT" or "refused REASON"."""

import json
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote


def read(path):
    return Path(path).read_text()


def write(path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("written")


def names(path):
    return " ".join(sorted(os.listdir(path)))


def shell(script):
    return subprocess.run(script, shell=True, check=True, capture_output=True, text=True).stdout


def is_read_only(path):
    return bool(os.statvfs(path).f_flag & os.ST_RDONLY)


def connect(address):
    host, _, port = address.rpartition(":")
    connection = socket.create_connection((host, int(port)), timeout=60)
    held.append(connection)
    return ask(connection)


def ask(connection):
    connection.sendall(b"ping\n")
    if not connection.recv(1024):
        raise ConnectionResetError


def ask_again(_):
    """On the connection that was opened last."""
    return ask(held[-1])


def datagram(port):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as connection:
        connection.settimeout(60)
        connection.connect(("127.0.0.1", int(port)))
        return ask(connection)


def unix(path):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path.replace("@", "\0", 1) if path.startswith("@") else path)


def fifo(path):
    # This fails unless the pipe has a reader.
    os.close(os.open(path, os.O_WRONLY | os.O_NONBLOCK))


def variable(name):
    return os.environ[name]


def find_process(word):
    """Looks for a word on the command lines in /proc."""
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if word.encode() in path.read_bytes():
                return path.parent.name
        except OSError:
            continue
    raise ProcessLookupError


def signal(pid):
    os.kill(int(pid), 0)


def allocate(size):
    with open("/tmp/large", "wb") as file:
        os.posix_fallocate(file.fileno(), 0, int(size))


def threads(count):
    threading.stack_size(256 << 10)
    done = threading.Event()
    try:
        for _ in range(int(count)):
            threading.Thread(target=done.wait).start()
    finally:
        done.set()


def exit_with(status):
    os._exit(int(status))


held: list[socket.socket] = []


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        verb, _, argument = self.path[1:].partition("/")
        try:
            result = globals()[verb](unquote(argument)) if verb else None
            body = (
                "ok" if result is None else f"ok {result if isinstance(result, str) else json.dumps(result)}"
            )
        except (OSError, KeyError, RuntimeError, subprocess.CalledProcessError) as error:
            body = f"refused {type(error).__name__}"
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *words):
        pass


print("probing")
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
