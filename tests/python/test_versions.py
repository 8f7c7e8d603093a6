"""A client and a daemon of different versions, played by a relay that rewrites their messages."""

import contextlib
import socket
import struct
import subprocess
import threading
import time
from pathlib import Path

import pytest
from npud.client.library import program_path

KERNEL = Path(__file__).parents[2] / "examples" / "vector_add" / "kernel.ttir"
HEADER = struct.Struct("<III")  # size, serial number, descriptors
HELLO = b"\x0a\x02\x08"  # Request.hello, up to its version
UNKNOWN_FIELD = b"\xe2\x7f\x03new"  # number 2044


def relay(source, sink, rewrite):
    with contextlib.suppress(OSError), source.makefile("rb") as frames:
        while header := frames.read(HEADER.size):
            size, *rest = HEADER.unpack(header)
            message = rewrite(frames.read(size))
            sink.sendall(HEADER.pack(len(message), *rest) + message)
        sink.shutdown(socket.SHUT_WR)


@pytest.fixture
def check_through(tmp_path, monkeypatch, npuctl):
    """Runs `npuctl check`, with a function applied to each request and one to each reply."""
    monkeypatch.chdir(tmp_path)
    command = [program_path("npud"), "--socket", "daemon", "--cache-dir", tmp_path / "cache"]

    def run(on_request, on_reply=bytes):
        def serve():
            with listener.accept()[0] as client:
                replies = threading.Thread(target=relay, args=(upstream, client, on_reply))
                replies.start()
                relay(client, upstream, on_request)
                replies.join()

        while upstream.connect_ex("daemon") != 0:
            assert daemon.poll() is None
            time.sleep(0.01)
        threading.Thread(target=serve, daemon=True).start()
        return npuctl("check", KERNEL, "--socket", "relay")

    with (
        subprocess.Popen(command) as daemon,
        socket.create_server("relay", family=socket.AF_UNIX) as listener,
        socket.socket(socket.AF_UNIX) as upstream,
    ):
        yield run
        daemon.terminate()


def test_fields_that_the_other_side_does_not_know_do_no_harm(check_through):
    done = check_through(lambda sent: sent + UNKNOWN_FIELD, lambda sent: sent + UNKNOWN_FIELD)
    assert done.stdout.startswith("ok: vector_add compiles"), done.stderr


def test_another_protocol_is_named(check_through):
    done = check_through(lambda sent: HELLO + b"\x63")
    assert done.returncode == 6
    assert "the client speaks protocol version 99, but npud" in done.stderr


def test_a_request_from_a_later_version_is_named(check_through):
    done = check_through(lambda sent: sent if sent.startswith(b"\x0a") else UNKNOWN_FIELD)
    assert done.returncode == 6
    assert "does not know this request" in done.stderr
