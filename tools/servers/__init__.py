"""Real ClickHouse servers on loopback, for the tests, the demo and the benchmark."""

from servers.child import Child, free_ports
from servers.endpoint import Endpoint, ServerError
from servers.engines import ENGINES, LATEST, MODERN, NEWEST, OLDEST
from servers.server import CLUSTER_SECRET, PASSWORDS, SERVER_ZONE, SESSION_ZONE, Server, cluster
from servers.standard import standard_server, standard_servers

__all__ = [
    "CLUSTER_SECRET",
    "ENGINES",
    "LATEST",
    "MODERN",
    "NEWEST",
    "OLDEST",
    "PASSWORDS",
    "SERVER_ZONE",
    "SESSION_ZONE",
    "Child",
    "Endpoint",
    "Server",
    "ServerError",
    "cluster",
    "free_ports",
    "standard_server",
    "standard_servers",
]
