"""Waiting for a condition instead of a number of seconds."""

import time
from typing import Callable, Optional, TypeVar, Union

T = TypeVar("T")


def wait_for(
    condition: Callable[[], Optional[T]], what: Union[str, Callable[[], str]], timeout: float = 90
) -> T:
    """Return the first true result of condition().

    `what` completes "gave up waiting for"; a function is called only on giving up.
    """
    deadline = time.monotonic() + timeout
    pause = 0.02
    while not (result := condition()):
        if time.monotonic() > deadline:
            described = what() if callable(what) else what
            raise AssertionError(f"gave up after {timeout} s waiting for {described}")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.5)
    return result
