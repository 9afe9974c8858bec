"""TLS, through stunnel in front of a real server."""

import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from servers import Endpoint
from servers.certificates import Authority
from servers.proxies import stunnel, stunnel_service
from support import PREFIX, ChnError, blocks, chn, query_value
from support.scripted import PATIENCE, Peer, scripted_server


@cache
def has_tls_1_3():
    """mbedTLS 2.28 has not."""
    needed = subprocess.check_output(["readelf", "-d", PREFIX / "lib" / "libchnative.so"], text=True)
    return "libmbedtls.so.14" not in needed


@pytest.fixture(scope="module")
def client(authority):
    return authority.issue("someone", for_client=True)


@pytest.fixture(scope="module")
def ports(server, authority, tmp_path_factory):
    folder = tmp_path_factory.mktemp("authorities")
    here = authority.issue("localhost", "127.0.0.1")

    def service(identity, *lines):
        return stunnel_service(identity, server.tcp_port, *lines)

    only_1_2 = "sslVersionMax = TLSv1.2"
    services = {
        "good": service(here),
        "by_sni": service(authority.issue("*.db.test"), "sni = good:*.db.test"),
        "rsa": service(authority.issue("127.0.0.1", use_rsa=True)),
        "chain": service(Authority(folder, authority).issue("127.0.0.1")),
        "name_only": service(authority.issue("localhost")),
        "address_only": service(authority.issue("127.0.0.1")),
        "other": service(authority.issue("other.test", "127.0.0.2")),
        "expired": service(authority.issue("127.0.0.1", days=(-9, -2))),
        "future": service(authority.issue("127.0.0.1", days=(2, 9))),
        "untrusted": service(Authority(folder).issue("127.0.0.1")),
        "for_client": service(authority.issue("127.0.0.1", for_client=True)),
        "mutual": service(here, "verifyChain = yes", f"CAfile = {authority.file}"),
        "1.1": service(
            here, "securityLevel = 0", "sslVersionMin = TLSv1", "sslVersionMax = TLSv1.1", "ciphers = ALL"
        ),
        "1.2": service(here, only_1_2),
        "1.3": service(here, "sslVersionMin = TLSv1.3"),
        "aes": service(here, only_1_2, "ciphers = ECDHE-ECDSA-AES256-GCM-SHA384"),
        "cbc": service(here, only_1_2, "ciphers = ECDHE-ECDSA-AES128-SHA256"),
        "http": stunnel_service(here, server.http_port),
    }
    with stunnel(services) as listening:
        yield listening


@pytest.fixture
def url(ports, authority):
    def make(service, host="127.0.0.1", database="", **options):
        plain = Endpoint("", ports[service], 0, database).url(**{"tls_ca_file": authority.file, **options})
        return plain.replace("clickhouse://127.0.0.1", f"clickhouses://{host}")

    return make


def works(address):
    with chn.connect(address) as conn:
        return query_value(conn, "SELECT 7") == 7


def refusal(address):
    with pytest.raises(ChnError) as failure:
        works(address)
    assert failure.value.status == chn.ERR_TLS, failure.value.message
    return failure.value.message


@pytest.mark.parametrize("service", ["good", "rsa", "chain", "address_only", "1.2", "aes"])
def test_a_trusted_address(url, service):
    assert works(url(service))


def test_a_trusted_name(url):
    assert works(url("name_only", "localhost"))
    assert works(url("name_only", "LOCALHOST"))


def test_the_name_goes_out_as_sni_and_can_be_overridden(url):
    assert works(url("good", tls_server_name="one.db.test"))
    assert works(url("other", tls_server_name="other.test."))
    assert works(url("other", "localhost", tls_server_name="127.0.0.2"))
    assert "is not for the name" in refusal(url("good", tls_server_name="a.b.db.test"))


@pytest.mark.parametrize(
    ("service", "host", "cause"),
    [
        ("expired", "127.0.0.1", "has expired"),
        ("future", "127.0.0.1", "not valid yet"),
        ("untrusted", "127.0.0.1", "not trusted"),
        ("for_client", "127.0.0.1", "not valid for a TLS server"),
        ("other", "127.0.0.1", "not for the name '127.0.0.1'"),
        ("other", "localhost", "not for the name 'localhost'"),
        ("name_only", "127.0.0.1", "not for the name"),
        ("address_only", "localhost", "not for the name"),
    ],
)
def test_a_bad_certificate_is_refused_unless_verifying_is_off(url, service, host, cause):
    assert cause in refusal(url(service, host))
    assert works(url(service, host, tls_verify="false"))


def test_the_systems_roots_are_the_default(url, authority, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    assert "/etc/" in refusal(url("good", tls_ca_file=""))
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    assert works(url("good", tls_ca_file=""))


def test_a_ca_file_as_people_save_it(url, authority, tmp_path):
    saved = tmp_path / "bundle.crt"
    text = b"# Two authorities\n" + Authority(tmp_path).file.read_bytes() + authority.file.read_bytes()
    saved.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert works(url("good", tls_ca_file=saved))
    saved.write_text("nothing here")
    assert "no usable certificate" in refusal(url("good", tls_ca_file=saved))
    assert "No such file" in refusal(url("good", tls_ca_file=tmp_path / "missing"))
    assert "directory" in refusal(url("good", tls_ca_file=tmp_path))


def test_client_certificates(url, client, authority, tmp_path):
    assert works(url("mutual", tls_cert_file=client.cert_file, tls_key_file=client.key_file))
    both = tmp_path / "both.pem"
    rsa = authority.issue("someone", for_client=True, use_rsa=True)
    both.write_bytes(rsa.cert_file.read_bytes() + rsa.key_file.read_bytes())
    assert works(url("mutual", tls_cert_file=both))

    assert "client certificate" in refusal(url("mutual"))
    stranger = Authority(tmp_path).issue("someone", for_client=True)
    assert "client certificate" in refusal(
        url("mutual", tls_cert_file=stranger.cert_file, tls_key_file=stranger.key_file)
    )
    assert "does not belong" in refusal(
        url("mutual", tls_cert_file=client.cert_file, tls_key_file=stranger.key_file)
    )


def test_an_encrypted_client_key(url, authority):
    locked = authority.issue("someone", for_client=True, password="open sesame")
    files = {"tls_cert_file": locked.cert_file, "tls_key_file": locked.key_file}
    assert works(url("mutual", **files, tls_key_password="open sesame"))
    assert "not set" in refusal(url("mutual", **files))
    message = refusal(url("mutual", **files, tls_key_password="hunter2"))
    assert "tls_key_password" in message
    assert "hunter2" not in message


def test_old_versions_and_weak_suites_are_refused(url):
    assert "version" in refusal(url("1.1"))
    assert "cipher suite" in refusal(url("cbc"))


def test_a_server_that_wants_tls_1_3(url):
    if has_tls_1_3():
        assert works(url("1.3"))
    else:
        assert "only 1.2" in refusal(url("1.3"))


def test_mixing_up_tls_and_plain_ports_is_named(server, ports):
    for address in (f"clickhouses://127.0.0.1:{server.tcp_port}", f"https://127.0.0.1:{server.http_port}"):
        with pytest.raises(ChnError, match="secure port"):
            works(f"{address}?tls_verify=0")
    for scheme, advice in (("clickhouse", "clickhouses://"), ("http", "https://")):
        with pytest.raises(ChnError, match=advice):
            works(f"{scheme}://127.0.0.1:{ports['good']}")


@pytest.mark.parametrize("service", ["good", "http"])
def test_bulk_data_crosses_both_ways(url, db, service):
    db.sql("CREATE TABLE t (n UInt64, s String) ENGINE = Memory")
    source = "SELECT number AS n, toString(cityHash64(n)) AS s FROM numbers(400000)"
    address = url(service, database=db.database, protocol="http" if service == "http" else "native")
    with chn.connect(address) as conn:
        data = list(blocks(conn.query(source)))
        with conn.insert("t", None, 0) as insert:
            for block in data:
                insert.write(block)
            insert.finish()
    digest = "SELECT count(), sum(cityHash64(n, s)) FROM "
    assert db.sql(digest + "t") == db.sql(f"{digest}({source})")


def test_closing_tells_the_peer_that_the_end_is_meant(authority):
    identity = authority.issue("127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity.cert_file, identity.key_file)

    def last_read():
        plain = listener.accept()[0]
        with context.wrap_socket(plain, server_side=True, suppress_ragged_eofs=False) as secured:
            peer = Peer(secured)
            peer.log_in()
            peer.close()
            return secured.recv(1)  # raises SSLEOFError at an end without close_notify

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as executor:
        listener.settimeout(PATIENCE)
        served = executor.submit(last_read)
        with chn.connect(f"clickhouses://127.0.0.1:{listener.getsockname()[1]}?tls_ca_file={authority.file}"):
            pass
        assert served.result() == b""


def test_a_peer_that_closes_without_a_word_may_come_back():
    with scripted_server(lambda _peer: None) as peer, pytest.raises(ChnError) as failure:
        works(f"clickhouses://{peer.address}?tls_verify=0")
    assert (failure.value.status, failure.value.transient) == (chn.ERR_NETWORK, 1)
