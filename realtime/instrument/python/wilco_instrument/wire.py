"""One request to the control plane. Each has a connection of its own, so threads and forks share nothing."""

from __future__ import annotations

import json
import os
import re
import socket
import struct
import sys
from typing import Any

from wilco_instrument import CouldNotAsk, Refused
from wilco_instrument.context import own_work

PATIENCE_SECONDS = 30
LARGEST_ANSWER = 16 << 20


class UnknownMember(Refused):
    """The control plane is of a kind that lacks one of Wilco's extensions."""


def _server_uid(connection: socket.socket) -> int:
    if sys.platform == "linux":
        _pid, uid, _gid = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    else:
        # SOL_LOCAL, LOCAL_PEERCRED and the size of `struct xucred` on macOS.
        _version, uid = struct.unpack_from("II", connection.getsockopt(0, 1, 76))
    return int(uid)


def _receive(connection: socket.socket) -> tuple[int, dict[str, Any]]:
    received = b""
    while len(received) < LARGEST_ANSWER and (more := connection.recv(1 << 16)):
        received += more
        head, ended, body = received.partition(b"\r\n\r\n")
        length = re.search(rb"(?im)^content-length: *(\d+)", head)
        if ended and length and len(body) >= int(length[1]):
            status, answer = re.match(rb"HTTP/1\.[01] (\d{3})", head), json.loads(body)
            if status and isinstance(answer, dict):
                return int(status[1]), answer
            break
    raise ValueError("its answer was cut short or is not a control plane's")


def exchange(socket_path: str, target: str, body: dict[str, object] | None = None) -> dict[str, Any]:
    """A POST if there is a body, else a GET."""
    with own_work():
        content = json.dumps(body).encode() if body else b""
        head = (
            f"{'POST' if body else 'GET'} {target} HTTP/1.1\r\nHost: sayfirst\r\nConnection: close\r\n"
            f"Accept: application/json\r\nContent-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        )
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM) as connection:
                # With a timeout, a full backlog would fail the connect instead of holding it.
                connection.settimeout(None)
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", PATIENCE_SECONDS, 0))
                connection.connect(socket_path)
                connection.settimeout(PATIENCE_SECONDS)
                if (uid := _server_uid(connection)) != os.geteuid():
                    raise ValueError(f"it is served by user {uid}, not by you")
                connection.sendall(head.encode() + content)
                status, answer = _receive(connection)
        except (OSError, ValueError) as error:
            raise CouldNotAsk(
                f"could not ask at {socket_path}: {error}. Start Wilco with `wilco up`, or check --socket"
            ) from None
    if status == 200:
        return answer
    problem = f"{answer.get('code')}: {answer.get('message')}"
    if not 400 <= status < 500:
        raise CouldNotAsk(f"could not ask: {problem}")
    raise (UnknownMember if answer.get("code") == "member_unknown" else Refused)(f"the request was refused: {problem}")
