"""The job that the RQ and Celery workers run."""

import time


def work(job: str) -> None:
    # The workers' own lines will not do: Celery logs no start, and RQ logs one before the job runs.
    print(f"job {job} started", flush=True)
    time.sleep(0.3)
    print(f"job {job} done", flush=True)
