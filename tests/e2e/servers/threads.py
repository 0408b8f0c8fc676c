"""Drains correctly, but needs COUNT more threads to do so. Usage: threads.py COUNT"""

import os
import signal
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        time.sleep(0.7 if self.path == "/slow" else 0)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()


class Server(ThreadingHTTPServer):
    daemon_threads = False
    request_queue_size = 128


signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
server = Server(("127.0.0.1", int(os.environ["PORT"])), Handler)
threading.Thread(target=server.serve_forever, args=[0.005]).start()
signal.sigwait([signal.SIGTERM])
server.shutdown()
server.socket.close()
try:
    for _ in range(int(sys.argv[1])):
        threading.Thread(target=time.sleep, args=[600], daemon=True).start()
except RuntimeError:
    time.sleep(0.1)
    os._exit(1)
server.server_close()
