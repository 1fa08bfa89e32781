"""Run All and Stop, on a real kernel."""

import time

import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from tests.notebooks.helpers import sources_of

pytestmark = pytest.mark.slow
DEADLINE = 300  # Seconds. It only keeps a failure from hanging.
START = "from mabcs_lib import plots\nshow = plots.start()"


@pytest.fixture
def kernel(tmp_path):
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))  # So it is on this interpreter.
    manager.start_kernel(cwd=tmp_path)
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(DEADLINE)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def messages_until(kernel, request, or_error=False):
    """What the kernel publishes until it has finished a request."""
    messages = []
    while True:
        message = kernel.get_iopub_msg(timeout=DEADLINE)
        messages.append(message)
        is_idle = message["content"].get("execution_state") == "idle"
        if is_idle and message["parent_header"].get("msg_id") == request:
            return messages
        if or_error and message["msg_type"] == "error":
            return messages


def run_all(kernel, sources):
    """The first error's traceback, and all that happens after it.

    This is JupyterLab's Run All at its worst: the cells after the one that fails reach the kernel only once it has.
    """
    for done, source in enumerate(sources, 1):
        last = messages_until(kernel, kernel.execute(source), or_error=True)[-1]
        if last["msg_type"] == "error":
            time.sleep(0.1)
            requests = [kernel.execute(later) for later in sources[done:]]
            after = [message["msg_type"] for message in messages_until(kernel, requests[-1])]
            return last["content"]["traceback"], [kind for kind in after if kind != "status"]
    return None, []


@pytest.mark.parametrize(
    ("number", "fault", "cause"), [("02", "alpha = 10", "alpha must be"), ("13", "instance = 'bad.csv'", "bad.csv")]
)
def test_run_all_stops_at_the_first_error_on_a_new_kernel_and_after_a_good_run(kernel, number, fault, cause):
    first, *others = sources_of(number)
    short = f"{first}\nhorizon = 1000\nruns = 2"

    def assert_stops(edit, cause):
        traceback, after = run_all(kernel, [f"{short}\n{edit}", *others])
        assert cause in traceback[-1] and after == []

    assert_stops(fault, cause)
    assert run_all(kernel, [short, *others]) == (None, [])
    assert_stops(fault, cause)
    assert_stops("instance = my file.csv", "SyntaxError")
    assert_stops("instance = my_file", "NameError")


def test_on_a_new_kernel_a_slip_in_the_parameters_gives_one_more_error_and_no_result(kernel):
    """If the kernel cancels the set-up cell instead, nothing of ours is loaded, and more errors follow."""
    first, *others = sources_of("02")
    traceback, after = run_all(kernel, [f"{first}\nalpha = 10 %", *others])
    assert "SyntaxError" in traceback[-1]
    assert after in ([], ["execute_input", "error"])


def test_the_kernel_waits_once_after_a_failure_and_never_after_a_success(kernel):
    count_waits = "from unittest.mock import Mock\nclock = plots.stopping.time = Mock()"
    assert run_all(kernel, [START, START, count_waits, START, "assert clock.sleep.call_count == 0", "pass"])[0] is None
    messages_until(kernel, kernel.execute("1 / 0", stop_on_error=False))
    assert run_all(kernel, ["assert clock.sleep.call_count == 1", "pass"])[0] is None


def test_an_interrupt_is_one_line_and_stops_run_all(kernel):
    stop = "import signal\nsignal.raise_signal(signal.SIGINT)"
    assert run_all(kernel, [START, stop, "print('went on')"]) == (["Interrupted."], [])
