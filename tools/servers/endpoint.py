"""The address of a running server, and queries to it that do not involve libchnative."""

import http.client
from contextlib import closing
from dataclasses import dataclass
from urllib.parse import quote, urlencode

HOST = "127.0.0.1"


class ServerError(Exception):
    """The server refused a query sent with `Endpoint.http`."""


@dataclass
class Endpoint:
    engine: str
    tcp_port: int
    http_port: int
    database: str = ""

    def url(self, user: str = "", password: str = "", **options: object) -> str:
        """A native-protocol URL. Keywords become its query string."""
        return self._url("clickhouse", self.tcp_port, user, password, options)

    def http_url(self, user: str = "", password: str = "", **options: object) -> str:
        return self._url("http", self.http_port, user, password, options)

    def http(self, sql: str | bytes, body: bytes | None = None, **settings: object) -> bytes:
        """Runs a query over HTTP and returns the answer: TabSeparated, unless the query names a format."""
        query = sql.encode() if isinstance(sql, str) else sql
        fields = {"default_format": "TabSeparated", "wait_end_of_query": 1, **settings}
        if self.database:
            fields.setdefault("database", self.database)
        if body is not None:
            fields["query"] = query
        with closing(http.client.HTTPConnection(HOST, self.http_port, timeout=300)) as connection:
            connection.request(
                "POST", f"/?{urlencode(fields, quote_via=quote)}", query if body is None else body
            )
            response = connection.getresponse()
            answer = response.read()
        if response.status != http.HTTPStatus.OK:
            raise ServerError(answer.decode(errors="replace").strip())
        return answer

    def sql(self, sql: str, **settings: object) -> str:
        """Like `http`, as text without the last newline."""
        return self.http(sql, None, **settings).decode(errors="surrogateescape").removesuffix("\n")

    def _url(self, scheme: str, port: int, user: str, password: str, options: dict[str, object]) -> str:
        login = quote(user, safe="") + (f":{quote(password, safe='')}" if password else "")
        path = f"/{quote(self.database, safe='')}" if self.database else ""
        query = f"?{urlencode(options, quote_via=quote)}" if options else ""
        return f"{scheme}://{login}{'@' if login else ''}{HOST}:{port}{path}{query}"
