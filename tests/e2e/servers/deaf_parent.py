"""On SIGTERM the parent waits for its two workers, but never passes the signal on."""

import os
import signal
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

server = ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), SimpleHTTPRequestHandler)
for _ in range(2):
    if os.fork() == 0:
        server.serve_forever()
signal.signal(signal.SIGTERM, lambda *_: None)
os.wait()
