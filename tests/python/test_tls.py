"""TLS, through stunnel in front of a real server. Every test runs on each TLS library of the build."""

import base64
import os
import socket
import ssl
import struct
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest
from cryptography.hazmat.primitives import serialization

from conftest import linked_libraries
from servers import Endpoint
from servers.certificates import Authority
from servers.proxies import stunnel, stunnel_service
from support import ChnError, blocks, chn, query_value
from support.scripted import PATIENCE, Peer, scripted_server

# Each: the names in the certificate, the name that is asked for, and the constraints of its authority.
WITHIN_CONSTRAINTS = {
    "domain": (["a.DB.test", "db.test"], "a.db.test", {"permitted": ["other.test", "db.test"]}),
    "subdomain": (["a.db.test"], "a.db.test", {"permitted": [".db.test"]}),
    "wildcard": (["*.db.test"], "a.db.test", {"permitted": ["db.test"], "excluded": ["b.db.test"]}),
    "network": (["127.0.0.1"], "127.0.0.1", {"permitted": ["127.0.0.0/8"], "excluded": ["127.0.1.0/24"]}),
    "subject": (["a.db.test"], "a.db.test", {"permitted": ["CN=a.db.test"]}),
}
OUTSIDE_CONSTRAINTS = {
    "other_domain": (["other.test"], "other.test", {"permitted": ["db.test"]}),
    "same_ending": (["mydb.test"], "mydb.test", {"permitted": ["db.test"]}),
    "bare_domain": (["db.test"], "db.test", {"permitted": [".db.test"]}),
    "second_name": (["a.db.test", "other.test"], "a.db.test", {"permitted": ["db.test"]}),
    "excluded": (["a.db.test"], "a.db.test", {"excluded": ["DB.test"]}),
    "under_wildcard": (["*.db.test"], "b.db.test", {"excluded": ["b.db.test"]}),
    "other_network": (["127.0.0.1"], "127.0.0.1", {"permitted": ["10.0.0.0/8", "::/0"]}),
    "excluded_network": (["127.0.0.1"], "127.0.0.1", {"excluded": ["0.0.0.0/0"]}),
    "other_subject": (["a.db.test"], "a.db.test", {"permitted": ["CN=someone"]}),
}
CONSTRAINED = WITHIN_CONSTRAINTS | OUTSIDE_CONSTRAINTS


def has_tls_1_3(library):
    """mbedTLS 2.28 has not."""
    return library == "openssl" or "libmbedtls.so.14" not in linked_libraries()


@pytest.fixture(scope="module")
def constrained_roots(tmp_path_factory):
    folder = tmp_path_factory.mktemp("constrained")
    return {case: Authority(folder, critical=True, **limits) for case, (*_, limits) in CONSTRAINED.items()}


@pytest.fixture(scope="module")
def intermediate(authority):
    return Authority(authority.folder, authority)


@pytest.fixture(scope="module")
def client(authority):
    return authority.issue("someone", for_client=True)


@pytest.fixture(scope="module")
def ports(server, authority, intermediate, constrained_roots, tmp_path_factory):
    folder = tmp_path_factory.mktemp("authorities")
    here = authority.issue("localhost", "127.0.0.1")

    def service(identity, *lines):
        return stunnel_service(identity, server.tcp_port, *lines)

    only_1_2 = "sslVersionMax = TLSv1.2"
    services = {
        "good": service(here),
        "by_sni": service(authority.issue("*.db.test"), "sni = good:*.db.test"),
        "rsa": service(authority.issue("127.0.0.1", use_rsa=True)),
        "chain": service(intermediate.issue("127.0.0.1")),
        "critical": service(
            Authority(folder, authority, permitted=["127.0.0.0/8"], critical=True).issue("127.0.0.1")
        ),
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
    for case, (names, _, limits) in CONSTRAINED.items():
        services[f"root_{case}"] = service(constrained_roots[case].issue(*names))
        services[f"intermediate_{case}"] = service(Authority(folder, authority, **limits).issue(*names))
    with stunnel(services) as listening:
        yield listening


@pytest.fixture
def url(ports, authority, library):
    def make(service, host="127.0.0.1", database="", **options):
        options = {"tls_ca_file": authority.file, "chn.tls_library": library, **options}
        plain = Endpoint("", ports.get(service, service), 0, database).url(**options)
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


@pytest.mark.parametrize("case", CONSTRAINED)
def test_an_authority_vouches_only_within_its_name_constraints(url, constrained_roots, case):
    name = CONSTRAINED[case][1]
    by_root = url(f"root_{case}", tls_server_name=name, tls_ca_file=constrained_roots[case].file)
    for address in (by_root, url(f"intermediate_{case}", tls_server_name=name)):
        assert works(address) if case in WITHIN_CONSTRAINTS else "name constraints" in refusal(address)


def test_an_intermediate_with_critical_name_constraints(url, library):
    if library == "openssl":
        assert works(url("critical"))
    else:
        assert "critical extension" in refusal(url("critical"))


@pytest.mark.parametrize("name", [".", ".db.test"])
def test_what_is_no_name_matches_no_certificate(url, name):
    with pytest.raises(ChnError, match="needs a host name"):
        works(url("good", tls_server_name=name))


def test_an_intermediate_authority_can_be_the_trusted_one(url, intermediate):
    assert works(url("chain", tls_ca_file=intermediate.file))
    assert "not trusted" in refusal(url("good", tls_ca_file=intermediate.file))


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
    saved.write_bytes(ssl.PEM_cert_to_DER_cert(authority.file.read_text()))
    assert works(url("good", tls_ca_file=saved))
    for content in ("nothing here", "0 is how DER starts", ssl.DER_cert_to_PEM_cert(b"0\x03abc")):
        saved.write_text(content)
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


def test_certificates_and_a_key_from_memory(url, client, authority):
    ca, cert, key = (file.read_text() for file in (authority.file, client.cert_file, client.key_file))
    texts = {"chn.tls_ca_pem": ca, "chn.tls_cert_pem": cert, "chn.tls_key_pem": key}
    assert works(url("mutual", tls_ca_file="", **texts))
    assert works(url("mutual", **{"chn.tls_cert_pem": textwrap.indent(f"\n{key}{cert}", "    ")}))
    assert "no authority in chn.tls_ca_pem" in refusal(url("untrusted", tls_ca_file="", **texts))
    options = chn.options_new(url("mutual", tls_ca_file="", **texts))
    assert [options.get(name) for name in texts] == [ca, "********", "********"]

    mistakes = {
        "not both": texts,
        "needs tls_cert_file": {"chn.tls_key_pem": key},
        "give the text itself as chn.tls_key_pem": {"chn.tls_cert_pem": cert, "tls_key_file": key},
        "chn.tls_key_pem holds no key": {"chn.tls_cert_pem": cert, "chn.tls_key_pem": key[:100]},
        "chn.tls_cert_pem holds no usable certificate": {"chn.tls_cert_pem": key},
    }
    for cause, mistake in mistakes.items():
        with pytest.raises(ChnError, match=cause) as failure:
            works(url("mutual", **mistake))
        assert key.splitlines()[1][:16] not in failure.value.message


def test_a_key_in_der_and_a_damaged_one(url, authority, tmp_path):
    rsa = authority.issue("someone", for_client=True, use_rsa=True)
    der = base64.b64decode("".join(rsa.key_file.read_text().splitlines()[1:-1]))
    address = url("mutual", tls_cert_file=rsa.cert_file, tls_key_file=tmp_path / "key")
    (tmp_path / "key").write_bytes(der)
    assert works(address)
    numbers = serialization.load_der_private_key(der, None).private_numbers()
    for exponent in (numbers.d, numbers.dmp1):
        middle = (exponent >> 64 & 2**64 - 1).to_bytes(8)
        der = der.replace(middle, bytes(8))
    (tmp_path / "key").write_bytes(der)
    with pytest.raises(ChnError, match=r"is damaged|holds no key"):
        chn.conn_new(chn.options_new(address))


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


def test_a_server_that_wants_tls_1_3(url, library):
    if has_tls_1_3(library):
        assert works(url("1.3"))
    else:
        assert "only 1.2" in refusal(url("1.3"))


def test_mixing_up_tls_and_plain_ports_is_named(server, ports, library):
    for address in (f"clickhouses://127.0.0.1:{server.tcp_port}", f"https://127.0.0.1:{server.http_port}"):
        with pytest.raises(ChnError, match="secure port"):
            works(f"{address}?tls_verify=0&chn.tls_library={library}")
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


@contextmanager
def tls_server(authority, script, newest=ssl.TLSVersion.TLSv1_3):
    """Runs `script(listener, secure)`; gives the port and its future. `secure(socket)` logs a client in."""
    identity = authority.issue("127.0.0.1")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(identity.cert_file, identity.key_file)
    context.maximum_version = newest

    def secure(plain):
        plain.settimeout(PATIENCE)
        secured = stack.enter_context(
            context.wrap_socket(plain, server_side=True, suppress_ragged_eofs=False)
        )
        peer = Peer(secured)
        peer.log_in()
        peer.close()
        return secured

    listener = socket.create_server(("127.0.0.1", 0))
    with ExitStack() as stack, listener, ThreadPoolExecutor(1) as executor:
        listener.settimeout(PATIENCE)
        try:
            yield listener.getsockname()[1], executor.submit(script, listener, secure)
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def opened(pool):
    conn = pool.acquire()
    conn.connect(None)
    return conn


def test_closing_tells_the_peer_that_the_end_is_meant(url, authority):
    def last_read(listener, secure):
        return secure(listener.accept()[0]).recv(1)  # raises SSLEOFError at an end without close_notify

    with tls_server(authority, last_read) as (port, served):
        with chn.connect(url(port)):
            pass
        assert served.result() == b""


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3], ids=["1.2", "1.3"])
def test_a_pool_resumes_its_own_sessions(url, authority, version):
    def resumptions(listener, secure):
        return [secure(listener.accept()[0]).session_reused for _ in range(4)]

    with tls_server(authority, resumptions, version) as (port, served):
        pool, other = (chn.pool_new(chn.options_new(url(port))) for _ in range(2))
        with opened(pool), opened(pool), opened(pool), opened(other):
            assert served.result() == [False, True, True, False]


def test_a_server_that_fails_at_resuming_is_not_asked_again(url, authority):
    internal_error_alert = bytes([21, 3, 3, 0, 2, 2, 80])

    def resumptions(listener, secure):
        secure(listener.accept()[0])
        with listener.accept()[0] as refused:
            refused.recv(65536)
            refused.sendall(internal_error_alert)
        return [secure(listener.accept()[0]).session_reused for _ in range(2)]

    with tls_server(authority, resumptions) as (port, served):
        pool = chn.pool_new(chn.options_new(url(port)))
        with opened(pool):
            with pytest.raises(ChnError, match="could not be resumed") as failure:
                opened(pool)
            assert failure.value.transient
            with opened(pool), opened(pool):
                assert served.result() == [False, False]


def random_parts(hello):
    """A ClientHello's random number, and in TLS 1.3 its key share."""
    parts, rest = [hello[11:43]], hello[43:]
    for width in (1, 2, 1):  # the session id, the cipher suites and the compression methods
        rest = rest[width + int.from_bytes(rest[:width]) :]
    rest = rest[2:]
    while rest:
        kind, size = struct.unpack_from(">HH", rest)
        parts += [rest[4 : 4 + size]] * (kind == 51)
        rest = rest[4 + size :]
    return parts


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_children_do_not_repeat_random_numbers(url, library):
    assert works(url("good"))
    parts = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        pool = chn.pool_new(chn.options_new(url(listener.getsockname()[1])))
        for _ in range(2):
            if (child := os.fork()) == 0:
                try:
                    opened(pool)
                finally:
                    os._exit(0)
            with listener.accept()[0] as connection:
                parts += random_parts(connection.recv(65536))
            os.waitpid(child, 0)
    assert len(set(parts)) == (4 if has_tls_1_3(library) else 2)


def test_the_default_library_is_openssl_if_it_is_there(url):
    address = url("critical", **{"chn.tls_library": "auto"})
    if "libssl" in linked_libraries():
        assert works(address)
    else:
        assert "mbedTLS" in refusal(address)
        with pytest.raises(ChnError, match="built without OpenSSL"):
            works(url("good", **{"chn.tls_library": "openssl"}))


def test_a_peer_that_closes_without_a_word_may_come_back(library):
    with scripted_server(lambda _peer: None) as peer, pytest.raises(ChnError) as failure:
        works(f"clickhouses://{peer.address}?tls_verify=0&chn.tls_library={library}")
    assert (failure.value.status, failure.value.transient) == (chn.ERR_NETWORK, 1)
