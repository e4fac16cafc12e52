"""The connection to the graph server. The driver is imported on first use, since that takes half a second."""

import hashlib
import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from memory_mcp.backends.calling import ServiceError
from memory_mcp.settings import Service

if TYPE_CHECKING:
    from neo4j import Driver, ManagedTransaction, Session

CONNECT_SECONDS = 3
# For a write that met another. An outage is the follower's to wait out.
RETRY_SECONDS = 1

# A statement and its parameters.
Step = tuple[str, dict[str, Any]]
Rows = list[Any]

# Neo4j's form of each statement, and Memgraph's. There a constraint makes no index.
_SCHEMA = [
    (
        "CREATE CONSTRAINT IF NOT EXISTS FOR (n:Memory) REQUIRE n.uid IS UNIQUE",
        "CREATE CONSTRAINT ON (n:Memory) ASSERT n.uid IS UNIQUE",
    ),
    *(
        (f"CREATE INDEX IF NOT EXISTS FOR (n:Memory) ON (n.{name})", f"CREATE INDEX ON :Memory({name})")
        for name in ("uid", "holder", "ref")
    ),
]


def uid(*parts: str) -> str:
    """Return a node's key. It is short, since Neo4j indexes no long text."""
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:24]


class Bolt:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._connecting = threading.Lock()
        self._driver: Driver | None = None

    @property
    def is_loaded(self) -> bool:
        return self._driver is not None

    def read(self, statement: str, **parameters: Any) -> Rows:
        with self.session("READ") as session:
            return session.run(statement, parameters).values()

    def write(self, steps: Sequence[Step]) -> Rows:
        """Run the steps as one transaction, and return the rows of the last."""

        def run(transaction: "ManagedTransaction") -> Rows:
            return [transaction.run(statement, parameters) for statement, parameters in steps][-1].values()

        with self.session("WRITE") as session:
            return session.execute_write(run)

    def create_indexes(self) -> None:
        from neo4j.exceptions import ClientError

        # Memgraph takes these only outside a transaction.
        with self.session("WRITE") as session:
            for standard, memgraphs in _SCHEMA:
                try:
                    session.run(standard).consume()
                except ClientError:
                    session.run(memgraphs).consume()
            if "memgraph" not in (session.run("RETURN 1").consume().server.agent or "").lower():
                # Until an index is online, Neo4j plans every look-up as a scan.
                session.run("CALL db.awaitIndexes(60)").consume()

    @contextmanager
    def session(self, access: str, **options: Any) -> Iterator["Session"]:
        from neo4j.exceptions import AuthError, DriverError, Neo4jError

        try:
            with self._connect().session(default_access_mode=access, **options) as session:
                yield session
        except AuthError as error:
            raise ServiceError(
                "It refuses the credentials. Check MEMORY_MCP_GRAPH_USER and MEMORY_MCP_GRAPH_PASSWORD."
            ) from error
        except Neo4jError as error:
            raise ServiceError(f"It answered: {str(error.message)[:500].rstrip('.')}.") from error
        except (DriverError, OSError) as error:
            raise ServiceError("It does not answer. Start it, or check MEMORY_MCP_GRAPH_URL.") from error

    def close(self) -> None:
        if self._driver:
            self._driver.close()

    def _connect(self) -> "Driver":
        from neo4j import GraphDatabase

        with self._connecting:
            if not self._driver:
                # It logs every failed attempt, and a warning for each label that is not in use yet.
                logging.getLogger("neo4j").setLevel(logging.CRITICAL)
                user, password = self._service.user, self._service.secret
                self._driver = GraphDatabase.driver(
                    self._service.url,
                    auth=(user or "neo4j", password or "") if user or password else None,
                    connection_timeout=CONNECT_SECONDS,
                    max_transaction_retry_time=RETRY_SECONDS,
                    telemetry_disabled=True,
                )
            return self._driver
