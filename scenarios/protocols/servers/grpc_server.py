"""Usage: grpc_server.py drain|cancel|endless-watch

Messages are plain bytes, so no generated code is needed.
"""

import os
import signal
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc

SERVING = b"\x08\x01"  # HealthCheckResponse{status: SERVING}
NOT_SERVING = b"\x08\x02"

# Blocked before any thread starts, so that only sigwait() below can take it.
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})

mode = sys.argv[1]
stopping = False


def slow(request: bytes, context: grpc.ServicerContext) -> bytes:
    time.sleep(0.3)
    return b""


def check(request: bytes, context: grpc.ServicerContext) -> bytes:
    return NOT_SERVING if stopping else SERVING


def watch(request: bytes, context: grpc.ServicerContext) -> Iterator[bytes]:
    yield SERVING
    # stop() waits for every call, so one that has no end of its own must be given one.
    while context.is_active() and (mode == "endless-watch" or not stopping):
        time.sleep(0.02)
    yield NOT_SERVING


health = {
    "Check": grpc.unary_unary_rpc_method_handler(check),
    "Watch": grpc.unary_stream_rpc_method_handler(watch),
}
work = {"Slow": grpc.unary_unary_rpc_method_handler(slow)}
server = grpc.server(
    ThreadPoolExecutor(max_workers=64),
    handlers=[
        grpc.method_handlers_generic_handler("grpc.health.v1.Health", health),
        grpc.method_handlers_generic_handler("example.Work", work),
    ],
)
server.add_insecure_port(f"127.0.0.1:{os.environ['PORT']}")
server.start()
signal.sigwait({signal.SIGTERM})

stopping = True
server.stop(grace=0 if mode == "cancel" else 30).wait()
