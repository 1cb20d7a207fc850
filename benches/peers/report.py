"""report.py RESULTS.jsonl PLOT.svg: the tables and the plot of docs/performance.md, from a run of compare.py.

Needs matplotlib.
"""

import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib.pyplot as plt

sys.dont_write_bytecode = True
from compare import COSTS, ERRORS, Row, cell, print_table

Rows = dict[tuple[str, str], Row]

KINDS = {
    "Triangles in one mesh": {"mesh-100k": 1e5, "mesh-1m": 1e6, "mesh-10m": 1e7},
    "Parts of 520 triangles": {"parts-1k": 1e3, "parts-10k": 1e4, "parts-100k": 1e5},
    "Spheres": {"spheres-10k": 1e4, "spheres-100k": 1e5, "spheres-1m": 1e6},
}
OURS = {"ours": "truepick, proved", "ours-quick": "truepick, quick", "ours-ray": "truepick, ray cast"}
LINE_STYLES = {"ours-quick": "o:", "ours-ray": "o--"}
ID_PEERS = ("vtk-select", "vtk-captured", "pygfx")
PEERS = (*ID_PEERS, "vtk-cell", "osg", "three", "embree")
STILL, MOVED = "pick_us_median", "moved_pick_us_median"


def print_side_by_side(rows: Rows) -> None:
    columns = {key: title for key, title in COSTS.items() if key != "pick_us_p99"}
    columns |= {key: ERRORS[key] for key in ("wrong_object_share", "point_error_median")}
    for _, name, _ in KINDS.values():
        picked = (rows.get((name, peer), {}) for peer in (*OURS, *PEERS))
        print_table(columns, [row for row in picked if STILL in row])


def print_ratios(rows: Rows) -> None:
    def lead(key: str, peers: Sequence[str], own: str = "ours") -> Callable[[str, str], float]:
        def ratio(name: str, _: str) -> float:
            theirs = (rows.get((name, peer), {}).get(key) for peer in peers)
            return float(min(filter(None, theirs)) / rows[name, own][key])

        return ratio

    def growth(name: str, larger: str) -> float | None:
        if (larger, "ours") not in rows:
            return None
        return float(rows[larger, "ours"][MOVED] / rows[name, "ours"][MOVED])

    measures: dict[str, Callable[[str, str], float | None]] = {
        "Still pick, proved: best peer ÷ ours": lead(STILL, PEERS),
        "Still pick, quick: best peer ÷ ours": lead(STILL, PEERS, "ours-quick"),
        "Moved pick: best ID-buffer peer ÷ ours": lead(MOVED, ID_PEERS),
        "Moved pick: ours at ten times the scene ÷ ours": growth,
        "File to first pick: best ID-buffer peer ÷ ours": lead("first_pick_ms", ID_PEERS),
        "Frame: fastest peer ÷ ours": lead("frame_ms", PEERS),
        "Peak memory: least ID-buffer peer ÷ ours": lead("peak_rss_mb", ID_PEERS),
        "Ray cast, still: Embree ÷ ours": lead(STILL, ["embree"], "ours-ray"),
        "Ray cast, moved: best peer ÷ ours": lead(MOVED, PEERS, "ours-ray"),
    }
    pairs = [list(sizes)[1:] for sizes in KINDS.values()]
    print("| Ratio |", " | ".join(name for name, _ in pairs), "|\n| --- | --: | --: | --: |")
    for title, measure in measures.items():
        print(f"| {title} |", " | ".join(cell("ratio", measure(*pair)) for pair in pairs), "|")


def plot(rows: Rows, path: Path) -> None:
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "truepick", "font.size": 9}
    figure, grid = plt.subplots(2, 3, figsize=(10, 6.2), sharey="row", sharex="col", layout="constrained")
    for axes_row, key, title in zip(grid, (STILL, MOVED), ("Still pick, µs", "Pick after a move, µs")):
        axes_row[0].set_ylabel(title)
        for axes, (kind, sizes) in zip(axes_row, KINDS.items()):
            for index, peer in enumerate((*PEERS, *OURS)):
                times = [rows.get((name, peer), {}).get(key, float("nan")) for name in sizes]
                own = peer in OURS
                label = OURS.get(peer, peer)
                style = LINE_STYLES.get(peer, "o-")
                color = "black" if own else f"C{index}"
                axes.loglog(list(sizes.values()), times, style, c=color, lw=2.2 if own else 1.1, ms=3.5, label=label)
            axes.set_xlabel(kind if key == MOVED else "")
            axes.grid(alpha=0.25)
    figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False)
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    results, picture = map(Path, sys.argv[1:])
    lines = map(json.loads, results.read_text().splitlines())
    rows = {(row["workload"], row["peer"]): row for row in lines}
    print_side_by_side(rows)
    print_ratios(rows)
    plot(rows, picture)


if __name__ == "__main__":
    main()
