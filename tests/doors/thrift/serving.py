"""Runs the `scanlab serve` of the current directory for the length of a test."""

import contextlib
import json
import subprocess


class NotServing(Exception):
    """Holds what the server said as it gave up."""


@contextlib.contextmanager
def serving(thrift_port=0):
    """Gives the Thrift port, once this server and no other is listening on it."""
    command = ["./scanlab", "serve", "--port", "0", "--thrift-port", str(thrift_port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            ready = server.stdout.readline()
            if not ready:
                raise NotServing(server.stderr.read().strip())
            yield int(json.loads(ready)["thrift"].rpartition(":")[2])
        finally:
            server.terminate()
        assert server.wait() == 0, server.stderr.read()
