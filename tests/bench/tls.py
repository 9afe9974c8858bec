"""A TLS terminator to put in front of a replay."""

from pathlib import Path

from bench.recording import HOST
from devtool import provision
from devtool.shell import Word, run
from servers import Child, free_ports


class TlsFront(Child):
    """HAProxy, leaving the choice of cipher to the client."""

    def __init__(self, backend_port: int, folder: Path) -> None:
        provision.require("bench")
        home = provision.unpack_debian("haproxy")
        [self.port] = free_ports(1)
        self.certificate = folder / "server.crt"
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "server.crt.key"]
        names = ["-subj", "/CN=benchmark", "-addext", f"subjectAltName=IP:{HOST}"]
        run("openssl", "req", "-x509", "-batch", *key, *names, "-out", self.certificate, cwd=folder)
        (folder / "haproxy.cfg").write_text(f"""
            global
                maxconn 100
            listen front
                mode tcp
                timeout connect 60s
                timeout client 60s
                timeout server 60s
                bind {HOST}:{self.port} ssl crt {self.certificate} prefer-client-ciphers
                server replay {HOST}:{backend_port}\n""")
        command: list[Word] = [home / "usr/sbin/haproxy", "-f", "haproxy.cfg"]
        super().__init__(command, folder, [self.port], provision.library_environment(home))
