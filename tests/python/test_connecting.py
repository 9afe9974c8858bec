"""Opening connections: addresses, logins, several hosts, and the timeouts on the way."""

import os
import socket
from collections import Counter
from contextlib import ExitStack

import pytest

from servers import PASSWORDS
from support import chn, query_value
from support.client import eventually, fails, new_conn
from support.faults import Proxy, deaf_port, refusing_port, silent_port

ONE_AT_A_TIME = "hedged_connection_timeout_ms=0"


def hosts_url(*ports, options=""):
    return f"clickhouse://{','.join(f'127.0.0.1:{port}' for port in ports)}?{options}"


def answering_port(conn):
    conn.connect(None)
    return int(conn.server_text(chn.SERVER_ADDRESS).rpartition(":")[2])


def test_server_describes_itself(any_server):
    conn = chn.connect(any_server.url("alice", PASSWORDS["alice"]))
    version = [conn.server_number(n) for n in (chn.SERVER_VERSION_MAJOR, chn.SERVER_VERSION_MINOR)]
    assert ".".join(map(str, version)) == any_server.engine
    assert conn.server_text(chn.SERVER_TIME_ZONE) == any_server.sql("SELECT timezone()")
    assert answering_port(conn) == any_server.tcp_port
    assert conn.ping(None) == chn.OK


def test_first_operation_opens_the_connection(any_db):
    conn = new_conn(any_db.url())
    assert conn.server_text(chn.SERVER_NAME) is None
    assert query_value(conn, "SELECT currentDatabase()") == any_db.database


def test_wrong_password_is_the_servers_error_and_is_not_shown(any_server):
    with fails(chn.ERR_SERVER, "alice", alive=False, retry_safe=True) as caught:
        chn.connect(any_server.url("alice", "hunter2"))
    assert caught.value.code in (193, 516)
    assert "hunter2" not in caught.value.message


def test_unknown_database(any_server):
    with fails(chn.ERR_SERVER, "no_such_database"):
        chn.connect(any_server.url() + "/no_such_database").execute("SELECT 1")


def test_refused_port_is_named():
    with refusing_port() as port, fails(chn.ERR_CONNECT, f"127.0.0.1:{port}: Connection refused"):
        chn.connect(hosts_url(port))


def test_http_port_is_recognised(any_server):
    with fails((chn.ERR_TIMEOUT, chn.ERR_PROTOCOL), "HTTP"):
        chn.connect(hosts_url(any_server.http_port, options="handshake_timeout_ms=300"))


def test_connect_timeout():
    with deaf_port() as port, fails(chn.ERR_TIMEOUT, "200 ms (connect_timeout)", retry_safe=True):
        chn.connect(hosts_url(port, options="connect_timeout=0.2"))


@pytest.mark.parametrize(("scheme", "suffix"), [("clickhouse", "ms"), ("clickhouses", "secure_ms")])
def test_several_hosts_use_the_failover_timeout(scheme, suffix):
    option = f"connect_timeout_with_failover_{suffix}"
    with deaf_port() as port, fails(chn.ERR_TIMEOUT, f"100 ms ({option})"):
        url = hosts_url(port, port, options=f"{option}=100&tls_verify=0")
        chn.connect(url.replace("clickhouse", scheme))


@pytest.mark.parametrize("options", ["", "&secure=1&tls_verify=0"])
def test_handshake_timeout(options):
    with silent_port() as port, fails(chn.ERR_TIMEOUT, "handshake_timeout_ms"):
        chn.connect(hosts_url(port, options="handshake_timeout_ms=100" + options))


def test_overall_deadline_covers_connecting():
    with silent_port() as port, fails(chn.ERR_TIMEOUT, "operation_timeout_ms", retry_safe=True):
        new_conn(hosts_url(port, options="operation_timeout_ms=100")).execute("SELECT 1")


def test_a_failed_connect_can_be_tried_again(server):
    with Proxy(server) as proxy:
        conn = new_conn(proxy.url())
        proxy.down.fail("close")
        with fails(chn.ERR_NETWORK, "handshake"):
            conn.connect(None)
        assert query_value(conn, "SELECT 1") == 1


def test_every_address_of_a_name_is_tried(server):
    assert query_value(chn.connect(f"clickhouse://localhost:{server.tcp_port}"), "SELECT 1") == 1
    addresses = {entry[4][0] for entry in socket.getaddrinfo("localhost", 1)}
    with refusing_port() as port, fails(chn.ERR_CONNECT) as caught:
        chn.connect(f"clickhouse://localhost:{port}")
    assert all(f"({address})" in caught.value.message for address in addresses)


def test_ipv6_literal_is_taken_as_an_address():
    with refusing_port() as port, fails(chn.ERR_CONNECT, f"[::1]:{port}") as caught:
        chn.connect(f"clickhouse://[::1]:{port}")
    assert "resolved" not in caught.value.message


def test_failover_past_refusing_deaf_and_silent_hosts(server):
    with refusing_port() as refusing, deaf_port() as deaf, silent_port() as silent, Proxy(server) as proxy:
        proxy.down.fail("reset")
        options = f"{ONE_AT_A_TIME}&connect_timeout_with_failover_ms=500&handshake_timeout_ms=3000"
        url = hosts_url(refusing, deaf, proxy.port, silent, server.tcp_port, options=options)
        assert answering_port(new_conn(url)) == server.tcp_port


def test_error_lists_each_attempt_with_the_servers_first(server):
    with refusing_port() as port, fails(chn.ERR_SERVER, f"{port}: Connection refused") as caught:
        chn.connect(hosts_url(port, server.tcp_port, options="user=alice&password=no"))
    assert caught.value.code == 516
    assert f":{server.tcp_port}: " in caught.value.message.splitlines()[1]


def test_hedged_connect_does_not_wait_for_a_silent_host(server):
    with silent_port() as silent, deaf_port() as deaf:
        options = "handshake_timeout_ms=0&connect_timeout=0&connect_timeout_with_failover_ms=0"
        conn = new_conn(hosts_url(silent, deaf, server.tcp_port, options=options))
        assert answering_port(conn) == server.tcp_port


@pytest.fixture
def three_proxies(server):
    with ExitStack() as stack:
        yield [stack.enter_context(Proxy(server)) for _ in range(3)]


def picks(proxies, count, options):
    shared = chn.options_new(hosts_url(*(p.port for p in proxies), options=f"{ONE_AT_A_TIME}&{options}"))
    return [answering_port(chn.conn_new(shared)) for _ in range(count)]


def test_hosts_in_order(three_proxies):
    assert picks(three_proxies, 3, "") == [three_proxies[0].port] * 3


def test_hosts_round_robin(three_proxies):
    ports = picks(three_proxies, 6, "host_order=round_robin")
    assert len(set(ports[:3])) == 3
    assert ports[3:] == ports[:3]


def test_round_robin_among_connections_made_from_a_url(three_proxies):
    url = hosts_url(*(p.port for p in three_proxies), options=f"{ONE_AT_A_TIME}&round_robin=1")
    assert len({answering_port(chn.connect(url)) for _ in range(3)}) == 3


def test_hosts_at_random(three_proxies):
    ports = picks(three_proxies, 60, "host_order=random")
    assert len(Counter(ports)) == 3
    assert ports[3:] != ports[:-3]


def test_a_failed_host_is_tried_last(three_proxies):
    first, second, _ = three_proxies
    first.down.fail("reset")
    assert picks(three_proxies, 3, "host_backoff_ms=1h") == [second.port] * 3
    assert first.accepted == 1


def test_a_failed_host_comes_back_after_its_backoff(three_proxies):
    first, second, _ = three_proxies
    first.down.fail("reset")
    shared = chn.options_new(
        hosts_url(first.port, second.port, options=f"{ONE_AT_A_TIME}&host_backoff_ms=100")
    )
    assert answering_port(chn.conn_new(shared)) == second.port
    eventually(lambda: answering_port(chn.conn_new(shared)) == first.port)


@pytest.mark.parametrize(("seconds", "enabled"), [(77, 1), (0, 0)])
def test_socket_options(server, seconds, enabled):
    with Proxy(server) as proxy:
        conn = chn.connect(proxy.url(tcp_keep_alive_timeout=seconds))
        proxy.down.fail("stall")
        conn.set_wait(0)
        assert conn.ping(None) == chn.AGAIN
        fd, _, _ = conn.watch()
        assert not os.get_inheritable(fd)
        with socket.socket(fileno=os.dup(fd)) as copy:
            assert copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
            assert copy.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE) == enabled
            assert not enabled or copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) == seconds
