"""Options, and URLs as people paste them."""

import itertools
from urllib.parse import quote

import pytest

from servers import Server
from support import chn, query_value
from support.client import fails


def option_table():
    rows = (chn.options_describe(index) for index in itertools.count())
    return list(itertools.takewhile(lambda row: row[0] is not None, rows))


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("clickhouse:", {"host": "localhost", "user": "default", "secure": "false"}),
        ("clickhouse://u:p@h:1,g/db?compression=lz4", {"host": "h:1,g", "user": "u", "database": "db"}),
        ("clickhouses://h", {"secure": "true", "protocol": "native"}),
        ("https://h/", {"secure": "true", "protocol": "http", "database": ""}),
        ("CLICKHOUSE://[::1]:9001,[fe80::1%25eth0]", {"host": "[::1]:9001,[fe80::1%eth0]"}),
        ("\ufeff clickhouse://h/db/ \r\n", {"host": "h", "database": "db"}),
        ("clickhouse://a%40b+c@h/x%2541", {"user": "a@b+c", "database": "x%41"}),
        ("clickhouse://me@corp:p@ss@h", {"user": "me@corp", "host": "h"}),
        ("clickhouse://:9001?s", {"host": "localhost:9001", "secure": "true"}),
        ("clickhouse://h?secure=True&verify=False", {"secure": "true", "tls_verify": "false"}),
        ("clickhouse://h?secure&skip_verify", {"tls_verify": "false"}),
        ("tcp://h?username=u&database=d&debug=true&", {"user": "u", "database": "d"}),
        (
            "clickhouse://h?dial_timeout=200ms&read_timeout=1m30s",
            {"connect_timeout": "200ms", "receive_timeout": "90"},
        ),
        ("clickhouse://h?compress=true", {"compression": "lz4"}),
        ("clickhouse://h?compression=ZSTD", {"compression": "zstd"}),
        ("clickhouse://h?connection_open_strategy=round_robin", {"host_order": "round_robin"}),
        ("clickhouse://h?alt_hosts=g:1,f&round_robin=true", {"host": "h,g:1,f", "host_order": "round_robin"}),
        ("clickhouse://h?send_receive_timeout=2.5", {"send_timeout": "2500ms", "receive_timeout": "2500ms"}),
        ("clickhouse://h?tcp_keepalive=60,5,2", {"tcp_keep_alive_timeout": "60"}),
        (
            "clickhouse://h?max_threads=4&log_comment=a+b%26",
            {"setting.max_threads": "4", "setting.log_comment": "a+b&"},
        ),
        (
            "clickhouse://h?setting.receive_timeout=5",
            {"setting.receive_timeout": "5", "receive_timeout": "300"},
        ),
    ],
)
def test_url(url, expected):
    options = chn.options_new(url)
    assert {name: options.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("", "starts with"),
        ("h:9000", "starts with"),
        ("postgres://u:hunter2@h", "starts with"),
        ("clickhouse://u:hunter2@h:0", "port"),
        ("clickhouse://u:hunter2@h:65536", "port"),
        ("clickhouse://u:hunter2", "port"),
        ("clickhouse://u:hunter2@::1", "brackets"),
        ("clickhouse://u:hunter2@h,,g", "empty"),
        ("clickhouse://u:hunter2%@h", "%25"),
        ("clickhouse://u:1/hunter2@h", "%2F"),
        ("clickhouse://u:1?hunter2@h", "%3F"),
        ("clickhouse://u:hunter2#x@h", "%23"),
        ("clickhouse://h?password=a&hunter2", "%26"),
        ("clickhouse://h/a/b", "one database"),
        ("clickhouse://h\n/db", "line break"),
        ("clickhouse://h?compression=gzip9", "lz4"),
        ("clickhouse://h?connect_timeout=-1", "seconds"),
        ("clickhouse://h?connect_timeout=nan", "seconds"),
        ("clickhouse://h?pool_size=0", "from 1"),
        ("clickhouse://h?chn.new=1", "no option"),
        ("clickhouse://h?database=a%00b", "NUL"),
        ("clickhouses://h?secure=false", "TLS"),
        pytest.param("clickhouse://h?" + "a" * (1 << 20), "longer", id="too long"),
    ],
)
def test_bad_url_names_its_fault_and_shows_no_secret(url, cause):
    with fails(chn.ERR_OPTION, cause) as caught:
        chn.options_new(url)
    assert "hunter2" not in caught.value.message


def test_secrets_come_back_masked():
    options = chn.options_new(None)
    for name in ["password", "jwt", "cluster_secret", "tls_key_password"]:
        options.set(name, "hunter2")
        assert options.get(name) == "********"


def test_unknown_name_is_an_error_outside_a_url():
    with fails(chn.ERR_OPTION, "setting.NAME"):
        chn.options_new(None).set("max_threads", "1")


def test_each_default_can_be_set_and_read_back():
    options = chn.options_new(None)
    for name, default, _ in option_table():
        options.set(name, default)
        assert options.get(name) == default


def test_a_changed_option_reaches_the_next_connection(server):
    options = chn.options_new(server.url())
    before = chn.conn_new(options)
    options.set("database", "system")
    assert query_value(chn.conn_new(options), "SELECT currentDatabase()") == "system"
    assert query_value(before, "SELECT currentDatabase()") == "default"


def test_awkward_password_logs_in():
    password = "p@ss/w#rd%41 +?:é"
    user = f"""<odd><password>{password}</password><networks><ip>127.0.0.1</ip></networks>
               <profile>default</profile><quota>default</quota></odd>"""
    with Server("18.16", users=user) as server:
        assert chn.connect(server.url("odd", password)).ping(None) == chn.OK
        assert chn.connect(f"{server.url('odd')}?password={quote(password, safe='+')}").ping(None) == chn.OK
        options = chn.options_new(server.url("odd"))
        options.set("password", password)
        assert chn.conn_new(options).ping(None) == chn.OK
