"""A server of one's own: its configuration and its life."""

import re
import shutil
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from servers.child import Child, free_ports
from servers.endpoint import HOST, Endpoint
from servers.engines import NEWEST, OLDEST, launch_command

PASSWORDS = {"default": "", "alice": "wonder land"}
CLUSTER_SECRET = "s3cret"
# With UTC everywhere, a time taken in the wrong zone would look right. These two change their clocks on
# different days. 18.16 has no session zone.
SERVER_ZONE = "America/New_York"
SESSION_ZONE = "Europe/Berlin"
CHUNKED_MODES = ("chunked", "notchunked", "chunked_optional", "notchunked_optional")


class Server(Endpoint):
    """A throw-away server, which runs inside a `with` block.

    `send` and `recv` are the server's chunked modes. `config`, `users` and `profile` are XML to add to
    config.xml, to the list of users and to the default profile. `access` is XML for other profiles, quotas
    and roles, by the name of their list. Changes take effect at the next start.

    A `timezone` in `config` replaces SERVER_ZONE, and a `session_timezone` in `profile` SESSION_ZONE.
    """

    def __init__(
        self,
        engine: str = NEWEST,
        *,
        send: str = "notchunked_optional",
        recv: str = "notchunked_optional",
        config: str = "",
        users: str = "",
        profile: str = "",
        access: Mapping[str, str] | None = None,
    ) -> None:
        tcp_port, http_port = free_ports(2)
        super().__init__(engine, tcp_port, http_port)
        self.send, self.recv = send, recv
        self.config, self.users, self.profile = config, users, profile
        self.access = access or {}
        self.members: Sequence[Endpoint] = [self]
        self.folder = Path(tempfile.mkdtemp(prefix=f"chnative-{engine}-"))
        self._child: Child | None = None

    def __enter__(self) -> "Server":
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def running(self) -> bool:
        return self._child is not None and self._child.running

    def start(self) -> None:
        """Starts the server, or starts it again with the same data and ports. Does nothing if it runs."""
        if self.running:
            return
        self.kill()
        root = "yandex" if self.engine == OLDEST else "clickhouse"
        config = self._config_xml()
        (self.folder / "config.xml").write_text(f"<{root}>{config}</{root}>\n")
        (self.folder / "users.xml").write_text(f"<{root}>{self._users_xml()}</{root}>\n")
        command, env = launch_command(self.engine)
        # chDB ignores that element, and takes the zone of its process.
        zone = re.findall(r"<timezone>(.*?)</timezone>", config)[0]
        self._child = Child(command, self.folder, [self.tcp_port, self.http_port], env | {"TZ": zone})

    def stop(self) -> None:
        """Ends the server with SIGTERM."""
        if self._child:
            self._child.stop()

    def kill(self) -> None:
        """Ends the server with SIGKILL, as a crash would."""
        if self._child:
            self._child.kill()

    def restart(self) -> None:
        self.kill()
        self.start()

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Suspends the server: its ports accept connections, and nothing answers."""
        assert self._child
        self._child.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._child.send_signal(signal.SIGCONT)

    def _config_xml(self) -> str:
        replicas = [f"<replica><host>{HOST}</host><port>{m.tcp_port}</port></replica>" for m in self.members]
        shards = "".join(f"<shard>{replica}</shard>" for replica in replicas)
        secret = "" if self.engine == OLDEST else f"<secret>{CLUSTER_SECRET}</secret>"
        # Of two elements with one name the server reads the first, so the caller's come first.
        return f"""
            {self.config}
            <listen_host>{HOST}</listen_host>
            <tcp_port>{self.tcp_port}</tcp_port>
            <http_port>{self.http_port}</http_port>
            <max_connections>4096</max_connections>
            <listen_backlog>4096</listen_backlog>
            <path>{self.folder}/data/</path>
            <tmp_path>{self.folder}/tmp/</tmp_path>
            <users_config>{self.folder}/users.xml</users_config>
            <logger><level>warning</level><async>false</async><log>{self.folder}/server.log</log></logger>
            <memory_worker_period_ms>5000</memory_worker_period_ms>
            <timezone>{SERVER_ZONE}</timezone>
            <mark_cache_size>268435456</mark_cache_size>
            <interactive>1</interactive>
            <proto_caps><send>{self.send}</send><recv>{self.recv}</recv></proto_caps>
            <query_log><database>system</database><table>query_log</table></query_log>
            <remote_servers>
                <shards>{shards}</shards>
                <replicas><shard>{"".join(replicas)}</shard></replicas>
                <secret_cluster>{secret}{shards}</secret_cluster>
            </remote_servers>
        """

    def _users_xml(self) -> str:
        users = "".join(
            f"""<{name}>
                <password>{password}</password><networks><ip>{HOST}</ip></networks>
                <profile>default</profile><quota>default</quota>
            </{name}>"""
            for name, password in PASSWORDS.items()
        )
        profile = self.profile
        if self.engine != OLDEST and "<session_timezone" not in profile:
            profile += f"<session_timezone>{SESSION_ZONE}</session_timezone>"
        return f"""
            <profiles><default>{profile}</default>{self.access.get("profiles", "")}</profiles>
            <quotas><default/>{self.access.get("quotas", "")}</quotas>
            <roles>{self.access.get("roles", "")}</roles>
            <users>{users}{self.users}</users>
        """


@contextmanager
def cluster(size: int = 3, engine: str = NEWEST) -> Iterator[list[Server]]:
    """Servers that know each other as the clusters `shards`, `replicas` and `secret_cluster`."""
    members = [Server(engine) for _ in range(size)]
    with ExitStack() as stack:
        for member in members:
            member.members = members
            stack.enter_context(member)
        yield members
