"""report.py RESULTS.jsonl PLOT.svg: the tables and the plot of docs/performance.md, from runs of compare.py.

A figure is the median of its runs, and a ratio the worst of them.
Needs matplotlib.
"""

import json
import statistics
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
STILL, MOVED, FRAME = "pick_us_median", "moved_pick_us_median", "frame_ms"
OWN_WORK = ("frame_bytes_written", "frame_commands", "frame_cpu_ms")


def print_side_by_side(rows: Rows) -> None:
    columns = {key: title for key, title in COSTS.items() if key not in ("pick_us_p99", *OWN_WORK)}
    columns |= {key: ERRORS[key] for key in ("wrong_object_share", "point_error_median")}
    for _, name, _ in KINDS.values():
        picked = (rows.get((name, peer), {}) for peer in (*OURS, *PEERS))
        print_table(columns, [row for row in picked if STILL in row])


def print_large(rows: Rows) -> None:
    columns = {key: title for key, title in COSTS.items() if key != "pick_us_p99"}
    names = [list(sizes)[-1] for sizes in KINDS.values()] + ["points-10m"]
    print_table(columns, [rows[name, "ours"] for name in names if (name, "ours") in rows])


def print_ratios(runs: list[Rows]) -> None:
    def lead(key: str, peers: Sequence[str], own: str = "ours") -> Callable[[str, str], float]:
        def in_run(rows: Rows, name: str) -> float:
            theirs = (rows.get((name, peer), {}).get(key) for peer in peers)
            return float(min(filter(None, theirs)) / rows[name, own][key])

        return lambda name, _: min(in_run(rows, name) for rows in runs)

    def growth(key: str) -> Callable[[str, str], float]:
        return lambda name, larger: float(max(rows[larger, "ours"][key] / rows[name, "ours"][key] for rows in runs))

    measures = {
        "Frame: fastest peer ÷ ours": lead(FRAME, PEERS),
        "Frame: ours at ten times the scene ÷ ours": growth(FRAME),
        "Still pick, quick: best peer ÷ ours": lead(STILL, PEERS, "ours-quick"),
        "Still pick, proved: best peer ÷ ours": lead(STILL, PEERS),
        "Moved pick: best ID-buffer peer ÷ ours": lead(MOVED, ID_PEERS),
        "Moved pick: ours at ten times the scene ÷ ours": growth(MOVED),
        "File to first pick: best ID-buffer peer ÷ ours": lead("first_pick_ms", ID_PEERS),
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
    figure, grid = plt.subplots(3, 3, figsize=(10, 8.8), sharey="row", sharex="col", layout="constrained")
    titles = {STILL: "Still pick, µs", MOVED: "Pick after a move, µs", FRAME: "Frame after a move, ms"}
    for axes_row, (key, title) in zip(grid, titles.items()):
        axes_row[0].set_ylabel(title)
        for axes, (kind, sizes) in zip(axes_row, KINDS.items()):
            for index, peer in enumerate((*PEERS, *OURS)):
                times = [rows.get((name, peer), {}).get(key, float("nan")) for name in sizes]
                own = peer in OURS
                label = OURS.get(peer, peer)
                style = LINE_STYLES.get(peer, "o-")
                color = "black" if own else f"C{index}"
                axes.loglog(list(sizes.values()), times, style, c=color, lw=2.2 if own else 1.1, ms=3.5, label=label)
            axes.set_xlabel(kind if key == FRAME else "")
            axes.grid(alpha=0.25)
    figure.legend(*grid[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=5, frameon=False)
    figure.savefig(path, metadata={"Date": None})


def read_runs(path: Path) -> list[Rows]:
    """The first row of each workload and peer is in the first run, the second in the second, and so on."""
    runs: list[Rows] = []
    for row in map(json.loads, path.read_text().splitlines()):
        key = row["workload"], row["peer"]
        if all(key in rows for rows in runs):
            runs.append({})
        next(rows for rows in runs if key not in rows)[key] = row
    return runs


def medians(runs: list[Rows]) -> Rows:
    merged = {}
    for key, first in runs[0].items():
        finished = [rows[key] for rows in runs if STILL in rows.get(key, {})]
        costs = [cost for cost in COSTS if finished and finished[0].get(cost) is not None]
        figures = {cost: statistics.median(row[cost] for row in finished) for cost in costs}
        merged[key] = finished[0] | figures if finished else first
    return merged


def main() -> None:
    results, picture = map(Path, sys.argv[1:])
    runs = read_runs(results)
    rows = medians(runs)
    print_side_by_side(rows)
    print_large(rows)
    print_ratios(runs)
    plot(rows, picture)


if __name__ == "__main__":
    main()
