"""report.py RESULTS.jsonl: the tables of docs/performance.md, from runs of compare.py.

A figure is the median of its runs. A ratio is taken within each run, and is the median of those.
"""

import json
import statistics
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

sys.dont_write_bytecode = True
from compare import COSTS, ERRORS, Row, cell, print_table

Rows = dict[tuple[str, str], Row]

OURS = ("ours", "ours-quick", "ours-ray")
ID_PEERS = ("vtk-select", "vtk-captured", "pygfx")
PEERS = (*ID_PEERS, "vtk-cell", "osg", "three", "embree", "embree-still")
EMBREE = ("embree", "embree-still")
SIDE_BY_SIDE = {"mesh-1m": "mesh-10m", "plant-1m": None, "parts-10k": "parts-100k", "spheres-100k": "spheres-1m"}
STILL, MOVED, FRAME = "pick_us_median", "moved_pick_us_median", "frame_ms"
OWN_WORK = ("frame_bytes_written", "frame_commands", "frame_cpu_ms")


def print_side_by_side(rows: Rows) -> None:
    columns = {key: title for key, title in COSTS.items() if key not in ("pick_us_p99", *OWN_WORK)}
    columns |= {key: ERRORS[key] for key in ("wrong_object_share", "point_error_median")}
    for name in SIDE_BY_SIDE:
        picked = (rows.get((name, peer), {}) for peer in (*OURS, *PEERS))
        print_table(columns, [row for row in picked if STILL in row])


def print_large(rows: Rows) -> None:
    columns = {key: title for key, title in COSTS.items() if key != "pick_us_p99"}
    names = [*filter(None, SIDE_BY_SIDE.values()), "points-10m"]
    print_table(columns, [rows[name, "ours"] for name in names if (name, "ours") in rows])


def print_ratios(runs: list[Rows]) -> None:
    def lead(key: str, peers: Sequence[str], own: str = "ours") -> Callable[[str], float | None]:
        def in_run(rows: Rows, name: str) -> float | None:
            theirs = [rows[name, peer][key] for peer in peers if rows.get((name, peer), {}).get(key)]
            return float(min(theirs) / rows[name, own][key]) if theirs else None

        return lambda name: median(in_run(rows, name) for rows in runs)

    def growth(key: str) -> Callable[[str], float | None]:
        def in_run(rows: Rows, name: str) -> float | None:
            larger = rows.get((SIDE_BY_SIDE[name] or "", "ours"))
            return float(larger[key] / rows[name, "ours"][key]) if larger else None

        return lambda name: median(in_run(rows, name) for rows in runs)

    measures = {
        "Ray cast: the faster Embree ÷ ours": lead(STILL, EMBREE, "ours-ray"),
        "Still pick, proved: the faster Embree ÷ ours": lead(STILL, EMBREE),
        "Still pick, quick: the faster Embree ÷ ours": lead(STILL, EMBREE, "ours-quick"),
        "Ray cast after a move: best peer ÷ ours": lead(MOVED, PEERS, "ours-ray"),
        "Pick after a move: best ID-buffer peer ÷ ours": lead(MOVED, ID_PEERS),
        "Frame: best ID-buffer peer ÷ ours": lead(FRAME, ID_PEERS),
        "File to first pick: best ID-buffer peer ÷ ours": lead("first_pick_ms", ID_PEERS),
        "Peak memory: best ID-buffer peer ÷ ours": lead("peak_rss_mb", ID_PEERS),
        "Pick after a move: ours at ten times the scene ÷ ours": growth(MOVED),
        "Frame: ours at ten times the scene ÷ ours": growth(FRAME),
    }
    print("| Ratio |", " | ".join(SIDE_BY_SIDE), "|\n| --- |" + " --: |" * len(SIDE_BY_SIDE))
    for title, measure in measures.items():
        print(f"| {title} |", " | ".join(cell("ratio", measure(name)) for name in SIDE_BY_SIDE), "|")


def median(ratios: Iterable[float | None]) -> float | None:
    known = [ratio for ratio in ratios if ratio is not None]
    return statistics.median(known) if known else None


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
    (results,) = map(Path, sys.argv[1:])
    runs = read_runs(results)
    rows = medians(runs)
    print_side_by_side(rows)
    print_large(rows)
    print_ratios(runs)


if __name__ == "__main__":
    main()
