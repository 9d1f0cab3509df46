"""A page whose one request fails. With an argument, it is also served over TLS on that port."""

import os
import ssl
import sys
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, "<button onclick=\"fetch('/pay', {method: 'POST'})\">Pay</button>")

    def do_POST(self):
        try:
            self.answer(200, str(1 / 0))
        except ZeroDivisionError:
            traceback.print_exc()
            self.answer(500, "failed")

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(body.encode())


for port in sys.argv[1:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate.pem", "key.pem")
    secure = ThreadingHTTPServer(("127.0.0.1", int(port)), Shop)
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    threading.Thread(target=secure.serve_forever, daemon=True).start()
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Shop).serve_forever()
