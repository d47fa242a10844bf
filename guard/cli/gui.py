"""`guard gui`: serves the dashboard until it is interrupted."""

from __future__ import annotations

import logging
import os
import secrets
import socket

import click

from guard.cli.common import fail, say
from guard.session.sessions import ID_VARIABLES
from guard.system import working_folder

EXAMPLES = """\b
Examples:
  guard gui --open
  guard gui --port 8765
"""


@click.command("gui", epilog=EXAMPLES)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port; by default, any free one.")
@click.option("--open/--no-open", "--browser/--no-browser", "launch", help="Open the address in your browser.")
def gui(port: int, launch: bool) -> None:
    """Serve the dashboard, to this machine only."""
    from werkzeug.serving import make_server

    from guard.gui import create
    from guard.gui.access import LOOPBACK

    if inside := next(filter(os.environ.get, ID_VARIABLES), None):
        raise fail(f"The dashboard can change policy, and this is an agent's shell ({inside}). Use your own terminal.")
    try:
        listener = socket.create_server((LOOPBACK, port))  # bound here, since werkzeug exits on a port in use
    except OSError as error:
        raise fail(f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Leave out --port.") from None
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # its request lines hold the token
    token = secrets.token_urlsafe(32)
    with listener:
        app = create(working_folder(), dict(os.environ), token)
        server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
    address = f"http://{LOOPBACK}:{server.port}/?token={token}"
    say(f"Guard dashboard: {address}")
    say("Whoever has this address can change your policy, so keep it from agents. Stop with Ctrl+C.")
    if launch:
        click.launch(address)
    server.serve_forever()
