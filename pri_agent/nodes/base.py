"""What every node has in common: typed topics, described parameters, and how it runs and ends."""

import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.exceptions import InvalidParameterTypeException
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from threadpoolctl import threadpool_limits

from pri_agent.errors import InputError
from pri_agent.nodes import shared_memory
from pri_agent.nodes.convert import converter, twin
from pri_agent.nodes.stopping import DISMISS, EXPLAINED, POLL_S, STOP_SIGNALS, Stop
from pri_agent.nodes.topics import CHANGE, ENDED, START, Change, Reached, Start, T, Topic

Value = TypeVar("Value", bool, int, float, str)

BUSY_S = 1.0  # how long a node that was told to stop may stay in a callback
LINGER_S = 3.0  # how long it may then wait for the last messages
TEARDOWN_S = 5  # and for Fast DDS to shut down, in which it very rarely deadlocks

KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number with a decimal point",
    str: "text, in quotes if it looks like anything else",
}


class LifeNode(Node):
    """A node that takes part in one life, from the recorder's `start` message on."""

    precious = False  # whether cutting a callback short would lose something

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.start: Start | None = None
        self.cycle = 0  # the last that this node has taken
        self.done = False
        self.error: Exception | None = None
        self._final_cycle: float = 0  # the cycle that it must reach before it leaves

    def parameter(self, name: str, default: Value, description: str) -> Value:
        """Declare a parameter, which is fixed for the run, and give its value."""
        descriptor = ParameterDescriptor(description=description, read_only=True)
        try:
            value: Value = self.declare_parameter(name, default, descriptor).value
        except InvalidParameterTypeException:
            raise InputError(f"parameter {name}: expected {KINDS[type(default)]}") from None
        return value

    def sender(self, topic: Topic[T]) -> Callable[[T], None]:
        publisher = self.create_publisher(twin(topic.kind), topic.name, _qos(topic))
        to_ros = converter(topic.kind).to_ros
        return lambda value: publisher.publish(to_ros(value))

    def listen(self, topic: Topic[T], take: Callable[[T], None]) -> None:
        from_ros = converter(topic.kind).from_ros
        self.create_subscription(
            twin(topic.kind),
            topic.name,
            lambda message: self._guard(lambda: take(from_ros(message))),
            _qos(topic),
        )

    def every(self, period_s: float, act: Callable[[], None]) -> None:
        self.create_timer(period_s, lambda: self._guard(act))

    def await_start(self, begin: Callable[[Start], None]) -> None:
        """Call `begin` once. Topics that it listens to then still bring what was sent earlier."""

        def take(start: Start) -> None:
            if self.start is None:
                self.start, self.cycle = start, start.age
                begin(start)
            elif start != self.start:
                raise InputError("a second recorder has started; start all the nodes again")

        self.listen(START, take)

    def await_end(self) -> None:
        """When told to stop, first take every cycle up to the one that `ended` names."""

        def take(ended: Reached) -> None:
            self._final_cycle = ended.cycle

        self._final_cycle = math.inf
        self.listen(ENDED, take)

    def await_changes(self, noted: Topic[Reached]) -> dict[int, Change]:
        """Changes of settings, by cycle. No such cycle is lived before this node has answered."""
        changes: dict[int, Change] = {}
        send_noted = self.sender(noted)

        def take(change: Change) -> None:
            if change.cycle > self.cycle:
                changes[change.cycle] = change
                send_noted(Reached(change.cycle))

        self.listen(CHANGE, take)
        return changes

    def advance(self, cycle: int, count: int = 1) -> bool:
        """Move on by `count` cycles to `cycle`. False for a repeat; a gap is never lived over."""
        if cycle <= self.cycle:
            return False
        if cycle != self.cycle + count:
            raise InputError(f"missed cycles before {cycle:,}; start all the nodes again")
        self.cycle = cycle
        return True

    def leave(self) -> None:
        """Called when the node is about to end, while it can still send."""

    def settled(self) -> bool:
        """Whether, having been told to leave, it expects nothing more of the others."""
        return self.done or self.cycle >= self._final_cycle

    def close(self, signals: Sequence[int]) -> None:
        """Called last, with the signals that ended the node."""

    def _guard(self, callback: Callable[[], None]) -> None:
        try:
            if self.error is None:
                callback()
        except Exception as error:  # an executor would log even an InputError with its traceback
            self.error = error


def _qos(topic: Topic[Any]) -> QoSProfile:
    return QoSProfile(depth=topic.depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def _executor() -> Executor:
    try:
        from rclpy.experimental.events_executor import EventsExecutor
    except ImportError:  # early releases of Jazzy
        return SingleThreadedExecutor()
    return EventsExecutor()


def run_node(make: Callable[[str], LifeNode], name: str) -> None:
    """Be this node until it is done or told to stop."""
    stop = Stop()
    try:
        _live(make, name, stop)
    except (InputError, OSError) as error:
        with suppress(OSError):
            print(f"{name}:", *str(error).splitlines(), file=sys.stderr, flush=True)
        os._exit(EXPLAINED)  # Python would complain again of a stream that it cannot flush
    finally:
        for number in STOP_SIGNALS:  # Python gives up its handlers while it exits
            signal.signal(number, signal.SIG_IGN)


def _live(make: Callable[[str], LifeNode], name: str, stop: Stop) -> None:
    threadpool_limits(1)  # BLAS threads that wait for a busy core slow a fit many times over
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    executor = _executor()
    with ExitStack() as cleanup:
        cleanup.callback(signal.alarm, 0)
        cleanup.callback(rclpy.shutdown)
        node = make(name)
        cleanup.callback(node.destroy_node)
        executor.add_node(node)
        cleanup.callback(executor.shutdown)
        cleanup.callback(signal.alarm, TEARDOWN_S)
        leaving = threading.Lock()  # whichever thread takes this ends the node

        def spin_until(condition: Callable[[], bool]) -> None:
            while node.error is None and not condition():
                # An EventsExecutor works only with a finite time-out.
                executor.spin_until_future_complete(Future(), timeout_sec=POLL_S)

        def end_if_busy() -> None:
            stop.wait()
            time.sleep(BUSY_S)
            if not node.precious and leaving.acquire(blocking=False):
                # ROS cannot be shut down under a callback, and a compiler cannot be interrupted.
                for lock in shared_memory.locks_of(os.getpid()):
                    shared_memory.remove(lock)
                os._exit(0)

        threading.Thread(target=end_if_busy, daemon=True).start()
        spin_until(lambda: node.done or bool(stop.signals))
        leaving.acquire()
        node.leave()
        deadline = time.monotonic() + LINGER_S
        spin_until(lambda: node.settled() or DISMISS in stop.signals or time.monotonic() > deadline)
        node.close(stop.signals)
    if node.error is not None:
        raise node.error
