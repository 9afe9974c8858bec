"""Logins by password, JWT and inter-server secret."""

import pytest

from servers import CLUSTER_SECRET, OLDEST, PASSWORDS
from support import chn, query_value
from support.exchanges import fails, run, run_insert, text_block
from support.scripted import scripted_server


def test_passwords(any_server):
    conn = chn.connect(any_server.url("alice", PASSWORDS["alice"]))
    assert (
        query_value(conn, "SELECT DISTINCT user FROM system.processes WHERE query LIKE '%whoami%'") == "alice"
    )
    with fails(chn.ERR_SERVER) as refusal:
        chn.connect(any_server.url("alice", "not hers"))
    assert refusal.value.code == (193 if any_server.engine == OLDEST else 516)
    assert "not hers" not in refusal.value.message


def test_a_jwt_goes_in_place_of_the_password():
    def script(peer):
        hello = peer.read_hello()
        peer.welcome()
        return hello

    with scripted_server(script) as server:
        chn.connect(f"{server.url}?jwt=head.claims.seal")
    assert (server.outcome.user, server.outcome.password) == (b" JWT AUTHENTICATION ", b"head.claims.seal")


def test_a_server_without_jwt_logins_refuses_one(modern_server):
    with fails(chn.ERR_SERVER) as refusal:
        chn.connect(modern_server.url(jwt="head.claims.seal"))
    assert refusal.value.code == 516
    assert "claims" not in refusal.value.message


def test_the_cluster_secret_stands_for_any_user(modern_db):
    modern_db.sql("CREATE TABLE t (n UInt8) ENGINE Memory")
    conn = chn.connect(modern_db.url("alice", cluster="secret_cluster", cluster_secret=CLUSTER_SECRET))
    assert query_value(conn, "SELECT currentUser()") == "alice"
    assert run(conn, "SELECT currentUser()", initial_user="default").value == "default"
    run_insert(conn, f"INSERT INTO {modern_db.database}.t VALUES", [text_block({"n": "UInt8"}, [(7,)])])
    assert modern_db.sql("SELECT n FROM t") == "7"


@pytest.mark.parametrize(("cluster", "secret"), [("secret_cluster", "guess"), ("shards", CLUSTER_SECRET)])
def test_a_wrong_cluster_secret_is_explained(modern_server, cluster, secret):
    with fails(chn.ERR_NETWORK, "if the cluster, its secret or the user is wrong") as refusal:
        query_value(chn.connect(modern_server.url(cluster=cluster, cluster_secret=secret)), "SELECT 1")
    assert secret not in refusal.value.message


def test_a_login_takes_one_proof(server):
    with fails(chn.ERR_OPTION, "a password and a JWT"):
        chn.connect(server.url("alice", "word", jwt="token"))
    with fails(chn.ERR_OPTION, "needs the cluster's name"):
        chn.connect(server.url(cluster_secret=CLUSTER_SECRET))
