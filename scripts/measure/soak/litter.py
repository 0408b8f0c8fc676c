"""What a run has left behind."""

import json
import time
from collections.abc import Callable, Collection
from pathlib import Path
from xml.etree import ElementTree

from ..sockets import listener_inodes, socket_inodes
from .marks import Mark, remove

KINDS = ("processes", "containers", "ports", "temporary folders", "broken reports")

# After SIGKILL the guardian cleans up behind a harness that has already gone.
PATIENCE = 10

# For each option, a file's name and a test of its text that fails or raises if it was cut short.
REPORTS: dict[str, tuple[str, Callable[[str], object]]] = {
    "--json": ("run.json", json.loads),
    "--junit": ("run.xml", lambda text: ElementTree.fromstring(text).tag),
    "--html": ("run.html", lambda text: text.rstrip().endswith("</html>")),
    "--markdown": ("run.md", lambda text: text.endswith("\n")),
}


def _is_whole(file: Path) -> bool:
    tests = dict(REPORTS.values())
    try:
        return file.name in tests and bool(tests[file.name](file.read_text()))
    except (ValueError, ElementTree.ParseError):
        return False


class Watch:
    """Gives one run a mark and folders of its own, and looks at them afterwards."""

    def __init__(self, folder: Path, has_containers: bool = False) -> None:
        self.folder = folder
        self.mark = Mark()
        self._has_containers = has_containers
        self._listeners: set[int] = set()
        self._temporary = folder / "tmp"
        self._reports = folder / "reports"
        self._temporary.mkdir()
        self._reports.mkdir()
        self.env = {"TMPDIR": str(self._temporary)}
        self.options = ["--env", self.mark.variable]
        for option, (name, _) in REPORTS.items():
            self.options += [option, str(self._reports / name)]

    def note_ports(self) -> None:
        listening = listener_inodes()
        self._listeners |= listening & set().union(*map(socket_inodes, self.mark.processes()))

    def _look(self) -> dict[str, list[str]]:
        found: tuple[Collection[object], ...] = (
            self.mark.processes(),
            self.mark.containers() if self._has_containers else [],
            self._listeners & listener_inodes(),
            [path.name for path in self._temporary.iterdir()],
            [file.name for file in self._reports.iterdir() if not _is_whole(file)],
        )
        return {kind: list(map(str, items)) for kind, items in zip(KINDS, found, strict=True) if items}

    def collect(self) -> dict[str, list[str]]:
        """What is left, by kind. Processes and containers are then removed."""
        deadline = time.monotonic() + PATIENCE
        while (left := self._look()) and time.monotonic() < deadline:
            time.sleep(0.1)
        remove([int(pid) for pid in left.get("processes", [])], left.get("containers", []))
        return left
