"""Usage: websocket_server.py drain|abrupt|wait-for-clients"""

import asyncio
import os
import signal
import sys
from typing import Any

import websockets

mode = sys.argv[1]
clients: set[Any] = set()
working: set[Any] = set()


async def echo(client: Any) -> None:
    clients.add(client)
    try:
        async for message in client:
            working.add(client)
            await asyncio.sleep(0.3)
            await client.send(message)
            working.remove(client)
    finally:
        working.discard(client)
        clients.remove(client)


async def main() -> None:
    stop = asyncio.Event()
    if mode != "abrupt":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)

    # Leaving the block sends each client a close frame: 1001, going away.
    async with websockets.serve(echo, "127.0.0.1", int(os.environ["PORT"])) as server:
        await stop.wait()
        while working:
            await asyncio.sleep(0.005)
        if mode == "wait-for-clients":
            server.server.close()
            await asyncio.gather(*(client.wait_closed() for client in clients))


asyncio.run(main())
