"""Markdown tables, printed a row at a time so that a long measurement shows its progress."""

from collections.abc import Iterable, Sequence


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.0f} µs"


def size(count: float) -> str:
    return f"{count / 1e6:.0f} MB" if count >= 1e6 else f"{count / 1e3:.1f} kB"


class Table:
    """Its last column says whether the row's goals were met."""

    def __init__(self, title: str, *columns: str) -> None:
        self.met = True
        print(f"## {title}\n")
        self._print([*columns, "met"])
        self._print(["---"] * (len(columns) + 1))

    def row(self, cells: Sequence[object], *met: bool) -> None:
        self.met &= all(met)
        self._print([*cells, "; ".join("yes" if one else "**no**" for one in met)])

    def close(self, notes: Iterable[str] = ()) -> bool:
        listed = "".join(f"- {note}\n" for note in notes)
        print(f"\n{listed}" if listed else "", flush=True)
        return self.met

    @staticmethod
    def _print(cells: Sequence[object]) -> None:
        texts = (" ".join(str(cell).replace("|", "\\|").split()) for cell in cells)
        print(f"| {' | '.join(texts)} |", flush=True)
