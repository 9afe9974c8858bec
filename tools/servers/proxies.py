"""Real programs to put in front of a server: stunnel, nginx and tinyproxy. All listen on loopback."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from devtool import provision
from devtool.shell import Word
from servers.certificates import Identity
from servers.child import Child, free_ports
from servers.endpoint import HOST


@contextmanager
def _run(
    package: str, program: str, flags: Sequence[str], config: str, ports: Sequence[int]
) -> Iterator[None]:
    home = provision.unpack_debian(package)
    with tempfile.TemporaryDirectory(prefix=f"chnative-{package}-") as name:
        folder = Path(name)
        (folder / "config").write_text(config)
        command: list[Word] = [home / program, *flags, folder / "config"]
        with Child(command, folder, ports, provision.library_environment(home)):
            yield


def stunnel_service(identity: Identity, target_port: int, *lines: str) -> str:
    """A service that ends TLS as `identity` and passes the bytes on. `lines` are more options."""
    own = [f"cert = {identity.cert_file}", f"key = {identity.key_file}", f"connect = {HOST}:{target_port}"]
    return "\n".join([*own, *lines])


@contextmanager
def stunnel(services: Mapping[str, str]) -> Iterator[dict[str, int]]:
    """Gives each service's port. One with an `sni` option has none, since it shares another's."""
    listening = [name for name, service in services.items() if "\nsni = " not in service]
    ports = dict(zip(listening, free_ports(len(listening)), strict=True))
    config = "foreground = yes\nsyslog = no\npid =\ndebug = warning\n"
    for name, service in services.items():
        config += f"[{name}]\n{service}\n" + (f"accept = {HOST}:{ports[name]}\n" if name in ports else "")
    with _run("stunnel4", "usr/bin/stunnel4", [], config, list(ports.values())):
        yield ports


def nginx_location(path: str, target_port: int, *, keep_alive: bool = True) -> str:
    """Passes what is under `path` to a server's root. Without `keep_alive`, in nginx's default HTTP/1.0."""
    modern = 'proxy_http_version 1.1; proxy_set_header Connection ""; proxy_request_buffering off;'
    return f"location {path} {{ proxy_pass http://{HOST}:{target_port}/; {modern if keep_alive else ''} }}\n"


@contextmanager
def _nginx(listen: str, body: str) -> Iterator[int]:
    [port] = free_ports(1)
    buffers = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    config = f"""
        daemon off; master_process off; pid nginx.pid;
        events {{}}
        http {{ access_log off; {buffers} server {{ listen {HOST}:{port} {listen}; {body} }} }}
    """
    with _run("nginx", "usr/sbin/nginx", ["-e", "stderr", "-p", ".", "-c"], config, [port]):
        yield port


def nginx(identity: Identity, body: str) -> AbstractContextManager[int]:
    """Serves HTTPS as `identity`, and gives the port. `body` goes in the server block."""
    tls = f"ssl_certificate {identity.cert_file}; ssl_certificate_key {identity.key_file};"
    limits = "client_max_body_size 0; proxy_read_timeout 300; ssl_protocols TLSv1.2 TLSv1.3;"
    return _nginx("ssl", tls + limits + body)


def stock_nginx(target_port: int, body: str = "") -> AbstractContextManager[int]:
    """Serves HTTP with nothing but `proxy_pass` and `body`, and gives the port."""
    return _nginx("", f"{body} location / {{ proxy_pass http://{HOST}:{target_port}; }}")


@contextmanager
def tinyproxy(user: str, password: str) -> Iterator[int]:
    """A forward proxy that wants this login, and gives the port."""
    [port] = free_ports(1)
    config = f"Listen {HOST}\nPort {port}\nBasicAuth {user} {password}\nMaxClients 32\nLogLevel Warning\n"
    with _run("tinyproxy-bin", "usr/bin/tinyproxy", ["-d", "-c"], config, [port]):
        yield port
