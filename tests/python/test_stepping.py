"""Calls that do not block: a host's own loop, chn_loop, and the caller's own transport."""

import os
import select
import socket
import threading

import pytest

from support import block_rows, call_with_status, chn, ffi, lib
from support.client import ENDLESS_SILENT, fails, new_conn, new_query, status_of
from support.faults import Proxy, silent_port


def stepping_conn(url):
    conn = new_conn(url)
    conn.set_wait(0)
    return conn


def stepped(conn, name, *arguments):
    """Repeats a call as a host's loop would. Returns its outputs."""
    while (answer := call_with_status(f"chn_{name}", *arguments))[0] == chn.AGAIN:
        fd, wants, timeout = conn.watch()
        watcher = select.poll()
        if fd >= 0:
            watcher.register(fd, select.POLLIN * (wants & 1) | select.POLLOUT * (wants >> 1))
        watcher.poll(timeout)
    return answer[1]


def stepped_rows(conn, sql):
    result = conn.query(sql)
    rows = []
    while block := stepped(conn, "result_next_block", result)[0]:
        rows += block_rows(block)
    return rows


def test_a_connection_moves_between_the_drivers(any_server):
    conn = stepping_conn(f"clickhouse://localhost:{any_server.tcp_port}")
    assert stepped_rows(conn, "SELECT 1") == [(1,)]
    for wait in [chn.WAIT_FOREVER, 1, 0]:
        conn.set_wait(wait)
        assert stepped_rows(conn, "SELECT 2, sleep(0.01)") == [(2, 0)]


def test_timeouts_apply_to_a_hosts_loop():
    with silent_port() as port, fails(chn.ERR_TIMEOUT, "handshake_timeout_ms"):
        conn = stepping_conn(f"clickhouse://127.0.0.1:{port}?handshake_timeout_ms=100")
        stepped(conn, "conn_connect", conn, None)


def test_cancel_wakes_a_hosts_loop(server):
    with Proxy(server) as proxy:
        conn = chn.connect(proxy.url(receive_timeout=0))
        conn.set_wait(0)
        proxy.down.fail("stall")
        cancel = chn.cancel_new()
        result = conn.start_query(new_query(ENDLESS_SILENT), cancel)
        threading.Timer(0.1, cancel.fire).start()
        with fails(chn.ERR_CANCELLED):
            stepped(conn, "result_next_block", result)


def test_a_replaced_descriptor_has_a_new_number_and_stays_open_for_one_call():
    with silent_port() as port:
        conn = stepping_conn(f"clickhouse://localhost:{port}")
        seen = []
        for cancel in [None, chn.cancel_new(), None]:
            assert conn.connect(cancel) == chn.AGAIN
            serial, (fd, _, _) = call_with_status("chn_conn_watch", conn)
            if seen and seen[-1][0] != serial:
                assert fd != seen[-1][1]
                os.fstat(seen[-1][1])
            seen.append((serial, fd))
        assert len({serial for serial, _ in seen}) > 1


def test_an_unfinished_call_keeps_the_connection_until_it_is_repeated_or_cancelled(server):
    with Proxy(server) as proxy:
        conn = chn.connect(proxy.url())
        conn.set_wait(0)
        proxy.down.fail("stall")
        cancel = chn.cancel_new()
        assert conn.ping(cancel) == chn.AGAIN
        with fails(chn.ERR_BUSY, "repeated"):
            conn.execute("SELECT 1")
        cancel.fire()
        proxy.resume()
        assert stepped_rows(conn, "SELECT 7") == [(7,)]


def as_tag(number):
    return ffi.cast("void *", number + 1)


def next_tag(loop, timeout=chn.WAIT_FOREVER):
    return int(ffi.cast("intptr_t", loop.next(timeout) or 0)) - 1


def test_loop_serves_more_tasks_than_a_pool_has_connections(server):
    pool, loop = chn.pool_new(chn.options_new(server.url(pool_size=3))), chn.loop_new()
    tasks, answers = {}, {}
    for number in range(40):
        conn = pool.acquire()
        conn.set_wait(0)
        tasks[number] = conn, conn.query(f"SELECT {number}")
        loop.watch(conn, as_tag(number))
    del conn
    while (number := next_tag(loop)) >= 0:
        while (step := call_with_status("chn_result_next_block", tasks[number][1]))[0] == chn.OK:
            [(answers[number],)] = block_rows(step[1][0])
        if step[0] == chn.AGAIN:
            loop.watch(tasks[number][0], as_tag(number))
        else:
            del tasks[number]
    assert answers == {number: number for number in range(40)}


def test_a_call_or_a_free_ends_the_watch():
    with silent_port() as port:
        loop = chn.loop_new()
        conn = new_conn(f"clickhouse://127.0.0.1:{port}?handshake_timeout_ms=0")
        conn.set_wait(100)
        assert conn.connect(None) == chn.AGAIN
        loop.watch(conn, as_tag(0))
        assert status_of("loop_next", loop, 10) == chn.AGAIN
        assert conn.connect(None) == chn.AGAIN
        assert status_of("loop_next", loop, 10) == chn.DONE

        other = chn.loop_new()
        loop.watch(conn, as_tag(0))
        other.watch(conn, as_tag(0))
        assert status_of("loop_next", loop, 10) == chn.DONE
        threading.Timer(0.05, conn.free).start()
        assert status_of("loop_next", other, chn.WAIT_FOREVER) == chn.DONE


def test_loop_keeps_deadlines_and_may_be_freed_first():
    with silent_port() as port:
        loop = chn.loop_new()
        conn = stepping_conn(f"clickhouse://127.0.0.1:{port}?handshake_timeout_ms=100")
        with fails(chn.ERR_TIMEOUT):
            while conn.connect(None) == chn.AGAIN:
                loop.watch(conn, as_tag(5))
                assert next_tag(loop) == 5
        loop.watch(conn, as_tag(5))
        loop.free()
        assert conn.connect(None) == chn.AGAIN


class Wire:
    """A transport that moves a few bytes at a time, and has nothing at every other call."""

    def __init__(self, connection):
        self.connection = connection
        self.calls = self.released = 0
        self.read = ffi.callback("chn_read_fn", self._read)
        self.write = ffi.callback("chn_write_fn", self._write)
        self.release = ffi.callback("chn_release_fn", self._release)

    def _read(self, _, buffer, capacity, count):
        self.calls += 1
        if self.calls % 2 or not select.select([self.connection], [], [], 0.001)[0]:
            return chn.AGAIN
        count[0] = self.connection.recv_into(ffi.buffer(buffer, min(capacity, 100)))
        return chn.OK if count[0] else chn.DONE

    def _write(self, _, data, size, count):
        count[0] = self.connection.send(ffi.buffer(data, min(size, 9)))
        return chn.OK

    def _release(self, _):
        self.released += 1


def test_own_transport(any_server):
    with socket.create_connection(("127.0.0.1", any_server.tcp_port)) as connection:
        wire = Wire(connection)
        conn = new_conn(any_server.url(compression="lz4"))
        conn.set_transport(wire.read, wire.write, wire.release, None)
        result = conn.query("SELECT number FROM system.numbers LIMIT 1000")
        rows = []
        while (step := call_with_status("chn_result_next_block", result))[0] != chn.DONE:
            assert conn.watch()[0] == -1
            rows += block_rows(step[1][0]) if step[0] == chn.OK else []
        assert rows == [(n,) for n in range(1000)]
        assert wire.released == 0
        conn.free()
        assert wire.released == 1


@pytest.mark.parametrize(
    ("status", "count"), [(lib.CHN_ERR_NETWORK, 0), (lib.CHN_OK, 0), (lib.CHN_OK, 1 << 40)]
)
def test_a_failing_transport_is_lost_and_no_socket_takes_its_place(server, status, count):
    def transfer(_context, _bytes, _size, stored):
        stored[0] = count
        return status

    read, write = ffi.callback("chn_read_fn", transfer), ffi.callback("chn_write_fn", transfer)
    conn = new_conn(server.url())
    conn.set_transport(read, write, None, None)
    with fails(chn.ERR_CALLBACK, "callback"):
        conn.connect(None)
    with fails(chn.ERR_NETWORK, "lost earlier"):
        conn.connect(None)
