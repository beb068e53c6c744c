"""Any call, without blocking."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")

_here = threading.local()


def is_halted() -> bool:
    """Whether this thread is a `Running` call's, and that has been cancelled."""
    return bool(getattr(_here, "running", None) and _here.running.is_halted)


class Running(Future[Value]):
    """A call of a skill or a pallet job on a thread of its own: `Running(skill.move_to, pose)`.

    It is a future that can also be awaited. Cancelling it, or the task that awaits it, stops the
    arm in this call and no other.
    """

    def __init__(
        self, call: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> None:
        super().__init__()
        self.is_halted = False
        self.set_running_or_notify_cancel()
        threading.Thread(target=self._make, args=(call, args, kwargs), name="peg-skill").start()

    def cancel(self) -> bool:
        """Stop the arm, unless the call is over. False, since a result comes either way."""
        self.is_halted = True
        return False

    def __await__(self) -> Generator[Any, None, Value]:
        return self._wait().__await__()

    async def _wait(self) -> Value:
        import asyncio

        awaited = asyncio.wrap_future(self)
        try:
            return await asyncio.shield(awaited)
        except asyncio.CancelledError:
            self.cancel()
            await awaited
            raise

    def _make(self, call: Callable[..., Value], args: Any, kwargs: Any) -> None:
        _here.running = self
        try:
            self.set_result(call(*args, **kwargs))
        except BaseException as error:
            self.set_exception(error)
