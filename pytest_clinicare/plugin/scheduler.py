"""An xdist scheduler that gives each worker all of its tests at the start, so that it can run several at once."""

from __future__ import annotations

from typing import Any

from xdist.scheduler import LoadScheduling  # type: ignore[import-untyped]

from .worker_channel import announce_tests


class RoundRobinScheduling(LoadScheduling):  # type: ignore[misc]
    """Deals the tests out in turn. xdist's own scheduler keeps only two slow tests in a worker's queue."""

    collection: list[str] | None

    def schedule(self) -> None:
        if self.collection is None:
            collections = list(self.node2collection.values())
            if any(each != collections[0] for each in collections):
                super().schedule()  # It reports the difference.
                return
            self.collection = collections[0]
            self.pending[:] = range(len(self.collection))
        self._deal([node for node in self.nodes if not node.shutting_down])

    def check_schedule(self, node: Any, duration: float = 0) -> None:
        """Leave a dead worker's tests for `schedule`, which gives them to its replacement."""

    def _deal(self, nodes: list[Any]) -> None:
        nodes = [node for node in nodes if node in self.node2collection]
        for number, node in enumerate(nodes):
            indices = self.pending[number :: len(nodes)]
            self.node2pending[node].extend(indices)
            announce_tests(self.config, node, indices)
            node.send_runtest_some(indices)
            node.shutdown()
        self.pending[:] = [] if nodes else self.pending
