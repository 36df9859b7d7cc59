"""Runs each periodic task twice, and prints its name and the second time in milliseconds."""

import time

import django

django.setup()

from core.tasks import all_tasks, without_waking  # noqa: E402

with without_waking():
    for task in all_tasks().values():
        if task.every:
            task.function()
            started = time.perf_counter()
            task.function()
            print(task.name, (time.perf_counter() - started) * 1000)
