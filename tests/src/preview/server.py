"""A server that misbehaves on request. Files in its working folder steer it."""

import argparse
import json
import os
import select
import socket
import ssl
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

parser = argparse.ArgumentParser()
parser.add_argument("--bind", default="127.0.0.1")
parser.add_argument("--port", type=int, default=int(os.environ["PORT"]))
parser.add_argument("--no-reuse", action="store_true", help="leave SO_REUSEADDR off")
parser.add_argument("--tls", choices=["TLSv1_2", "TLSv1_3"], help="with cert.pem and key.pem")
parser.add_argument("--log", action="store_true", help="log each request")
options = parser.parse_args()


# The Host header of each health probe.
probes: list[str] = []


def facts():
    return {
        "environment": dict(os.environ),
        "cwd": os.getcwd(),
        "pid": os.getpid(),
        "probes": probes,
        "stdin_is_open": not select.select([sys.stdin], [], [], 0)[0],
    }


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        verb, _, rest = self.path[1:].partition("/")
        if self.headers["User-Agent"] == "arc-health":
            probes.append(self.headers["Host"])
        if verb == "status":
            self.answer(int(rest))
        elif verb == "hops" and rest != "0":
            self.answer(302, location=str(int(rest) - 1))
        elif verb == "to":
            self.answer(307, location=unquote(rest))
        elif verb == "facts":
            self.answer(200, json.dumps(facts()))
        elif verb == "close":
            server.shutdown()
        elif verb == "exit":
            print(f"exiting with {rest}")
            os._exit(int(rest))
        else:
            while Path("hang").exists():
                time.sleep(0.05)
            self.answer(500 if Path("sick").exists() else 200)

    def answer(self, status, body="", location=None):
        self.send_response(status)
        if location:
            self.send_header("Location", location)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *words):
        if options.log and self.path != "/facts":
            super().log_message(*words)


class Server(ThreadingHTTPServer):
    address_family = socket.AF_INET6 if ":" in options.bind else socket.AF_INET
    allow_reuse_address = not options.no_reuse


if Path("broken").exists():
    sys.exit("the configuration is broken")
server = Server((options.bind, options.port), Handler)
if options.tls:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.maximum_version = ssl.TLSVersion[options.tls]
    context.load_cert_chain("cert.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
print("serving")
server.serve_forever()
server.socket.close()
print("closed")
time.sleep(600)
