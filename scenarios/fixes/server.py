import asyncio
import os
import socket
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qs

import uvicorn

Message = dict[str, Any]


async def app(
    scope: Message,
    receive: Callable[[], Awaitable[Message]],
    send: Callable[[Message], Awaitable[None]],
) -> None:
    while (await receive()).get("more_body"):
        pass
    query = parse_qs(scope["query_string"].decode())
    await asyncio.sleep(int(query.get("ms", ["0"])[0]) / 1000)  # /slow?ms=300
    status = 503 if scope["path"] == "/healthz" and server.should_exit else 200
    headers = [(b"connection", b"close")] if server.should_exit else []
    await send(dict(type="http.response.start", status=status, headers=headers))
    await send(dict(type="http.response.body", body=b"done\n"))


class Server(uvicorn.Server):
    """uvicorn drains on SIGTERM and SIGINT: leave its handlers in place."""

    async def shutdown(
        self, sockets: list[socket.socket] | None = None
    ) -> None:
        # Behind a balancer, go on serving until it has stopped routing.
        await asyncio.sleep(float(os.environ.get("LAG_SECONDS", "0")))
        try:
            # Give up before the grace period ends.
            await asyncio.wait_for(super().shutdown(sockets), 7)
        except asyncio.TimeoutError:
            print("gave up on unfinished requests")
        # Close pools here.


port = int(os.environ["PORT"])
server = Server(uvicorn.Config(app, host="0.0.0.0", port=port, lifespan="off"))
server.run()
