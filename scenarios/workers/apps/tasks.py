"""The Celery application. Its broker comes from the command line."""

from celery import Celery

import jobs

app = Celery()
app.task(name="work")(jobs.work)
