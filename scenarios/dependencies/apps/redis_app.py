"""A route that answers in a millisecond, after one Redis call."""

import os

import redis
from flask import Flask

from closing import close_at_shutdown

app = Flask(__name__)
cache = redis.Redis.from_url(os.environ["REDIS_URL"])
close_at_shutdown(cache.connection_pool.disconnect)


@app.get("/greeting")
def greeting() -> str:
    return "hello again\n" if cache.exists("greeted") else "hello\n"
