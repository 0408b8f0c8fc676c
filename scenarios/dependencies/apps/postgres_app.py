"""A route that answers in a millisecond, after one query."""

import os

from flask import Flask
from psycopg2.pool import ThreadedConnectionPool

from closing import close_at_shutdown

app = Flask(__name__)
pool = ThreadedConnectionPool(minconn=8, maxconn=64, dsn=os.environ["DATABASE_URL"])
close_at_shutdown(pool.closeall)


@app.get("/greeting")
def greeting() -> str:
    connection = pool.getconn()
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 'hello'")
            return f"{cursor.fetchall()[0][0]}\n"
    finally:
        pool.putconn(connection)
