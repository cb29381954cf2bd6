"""Run independent tasks through joblib, each on one BLAS thread."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

T = TypeVar("T")


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()  # finding the loaded libraries takes milliseconds: do it once


def one_thread() -> AbstractContextManager[Any]:
    """Hold BLAS and OpenMP to one thread. On small matrices, more only wait for each other."""
    return _controller().limit(limits=1)


def threads_for(n_rows: int) -> AbstractContextManager[Any]:
    """`one_thread`, unless matrices of this side are large enough to gain from more."""
    return one_thread() if n_rows < 800 else nullcontext()


def _run(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    with one_thread():
        return function(*arguments)


def parallel_map(
    function: Callable[..., T],
    tasks: Iterable[tuple[Any, ...]],
    n_jobs: int | None = None,
    prefer: str | None = None,
) -> list[T]:
    """Return `function(*task)` for each task, in order.

    Pass a generator whose tasks hold only their own rows: few are then in memory at once, and
    little travels when joblib's backend is a Dask cluster. `prefer="threads"` suits work that
    releases the interpreter lock, as OpenCV does.
    """
    with one_thread():
        return Parallel(n_jobs, prefer=prefer)(delayed(_run)(function, task) for task in tasks)
