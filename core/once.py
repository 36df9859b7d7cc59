import threading
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def once(function: Function) -> Function:
    """`functools.cache`, except that threads which arrive together wait for one result.

    A worker that starts with a backlog would otherwise compute it in each of its threads.
    """
    cached, lock = cache(function), threading.RLock()

    @wraps(function)
    def call(*args: Any) -> Any:
        with lock:
            return cached(*args)

    return cast(Function, call)
