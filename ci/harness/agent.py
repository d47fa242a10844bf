"""One real client in one scratch home, run headless or on a terminal."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import pexpect

from ci.harness import packages

PATIENCE = 180
ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[()].|.)")
RESULT_TYPES = ("tool_result", "function_call_output", "custom_tool_call_output")


@dataclass
class Run:
    output: str  # what the user saw
    requests: list  # the bodies that the model got, side requests apart
    steps: int  # how many the script had

    @property
    def heard(self):
        """All the text in the model's last request."""
        return _text(self.requests[-1:])

    @property
    def results(self):
        """What the model was told of each tool call of this run."""
        return list(_results(self.requests[-1:]))[-self.steps :]

    def up_to(self, steps):
        """The run as it stood after its first steps, for one that goes on into a subagent."""
        return Run(self.output, self.requests[: steps + 1], steps)

    @property
    def session_id(self):
        """Claude Code's, which it prints."""
        return re.search(r'"session_id": ?"([^"]+)"', self.output)[1]


class Agent:
    def __init__(self, box, client, model, program=""):
        self.box, self.client, self.model = box, client, model
        self.shell, self.write, self.read = client.shell, client.write, client.read
        self.program = program or str(packages.program(client))
        temp = box.root / "tmp"
        temp.mkdir()
        box.extra_env |= {"TMPDIR": str(temp), "LANG": "C.UTF-8", "SHELL": "/bin/bash", **client.env(model.url)}
        box.write(client.files(box.project, model.url), under=box.home)

    def guard(self, *args):
        """Run the installed `guard` in the project. It must succeed."""
        done = self.box.run("guard", *args)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def install(self, *flags):
        return self.guard("install", self.client.host, *flags)

    def enable(self, *flags):
        """Install, then do what the client asks of its user before it runs a new hook."""
        self.install(*flags)
        self.client.accept_hooks(self)

    def command(self, *args):
        """Run the client with just these arguments."""
        self.client.before_start(self)
        return self.box.run(self.program, *args, timeout=PATIENCE)

    def run(self, *steps, prompt="go", resume=None, args=()):
        self.model.steps, self.model.requests = list(steps), []
        done = self.command(*self.client.headless(prompt, resume), *args)
        output = done.stdout + done.stderr
        print(output)  # pytest shows it when the test fails
        assert not self.model.steps, f"the client stopped with steps left: {json.dumps(self.model.steps, default=str)}"
        return Run(output, self.model.requests, sum(callable(step) or "tool" in step for step in steps))

    def type(self, line, *steps, resume=None):
        """Send a command such as `freeze src` in the host's own form."""
        prompt, args = self.client.typed(line)
        return self.run(*steps, prompt=prompt, resume=resume, args=args)

    @contextmanager
    def terminal(self, *args):
        env = {**self.box.env, "TERM": "xterm-256color"}
        argv = [*self.client.interactive, *args]
        with self._server():
            child = pexpect.spawn(self.program, argv, cwd=self.box.project, env=env, dimensions=(50, 200))
            try:
                yield Terminal(child, self.model)
            finally:
                child.kill(signal.SIGKILL)
                child.wait()
                child.close()

    @contextmanager
    def _server(self):
        if not self.client.server:
            yield
            return
        argv = [self.program, *self.client.server]
        with subprocess.Popen(argv, cwd=self.box.home, env=self.box.env, start_new_session=True) as server:
            try:
                _wait_for_port(self.client.server_port)
                yield
            finally:
                os.killpg(server.pid, signal.SIGKILL)


class Terminal:
    def __init__(self, child, model):
        self.child, self.model, self.unread = child, model, b""

    def wait_for(self, text, seconds=90):
        """Read until `text` is drawn. Spaces are ignored, since clients draw them by moving the cursor."""
        self.wait_until(lambda: "".join(text.split()) in "".join(self.screen().split()), seconds)
        seen, self.unread = self.screen(), b""
        return seen

    def wait_until(self, condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"waited in vain at:\n{self.screen()[-3000:]}"
            self.idle(0.2)

    def wait_for_model(self):
        """Until it has taken its last step. Some clients draw its words in pieces, between other things."""
        self.wait_until(lambda: not self.model.steps)

    def screen(self):
        return re.sub(" +", " ", ESCAPES.sub(" ", self.unread.decode(errors="replace")))

    def idle(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            try:
                self.unread += self.child.read_nonblocking(1 << 16, left)
            except pexpect.TIMEOUT:
                break
            except pexpect.EOF:
                raise AssertionError(f"the client ended after:\n{self.screen()[-3000:]}") from None

    def type(self, line, *steps):
        """Enter a prompt, to which the model answers with `steps`."""
        self.model.steps = list(steps)
        self.press(line)
        self.press("\r")

    def press(self, keys):
        self.idle(1)  # keys that come too close together are taken for a paste
        self.child.send(keys)


def _wait_for_port(port):
    deadline = time.monotonic() + PATIENCE
    while True:
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        assert time.monotonic() < deadline, "the client's server did not start"
        time.sleep(0.5)


def _text(value):
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(_text, value)) if isinstance(value, list) else str(value)


def _results(value):
    if isinstance(value, dict):
        if value.get("type") in RESULT_TYPES or "tool_call_id" in value or "functionResponse" in value:
            yield _text(value)
            return
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _results(item)
