"""loading.py BINARY: time and peak memory from a file to a ray pick, for each format at 1× and 10×."""

import json
import math
import os
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

Point = tuple[float, float, float]


def points(count: int) -> Iterator[Point]:
    return ((i % 1000 * 0.9, i // 1000 * 0.3, 9 * math.sin(i)) for i in range(count))


def corners(count: int) -> Iterator[Point]:
    """Three for each of so many triangles."""
    return ((x + a, y + b, z) for x, y, z in points(count) for a, b in ((0, 0), (1, 0), (0, 1)))


def rows(template: str, values: Iterable[Point]) -> Iterator[bytes]:
    return (template.format(*value).encode() + b"\n" for value in values)


def faces(template: str, count: int, first: int) -> Iterator[bytes]:
    return rows(template, ((i, i + 1, i + 2) for i in range(first, 3 * count, 3)))


def stl(count: int) -> Iterable[bytes]:
    facets = (struct.pack("<12x9f2x", x, y, z, x + 1, y, z, x, y + 1, z) for x, y, z in points(count))
    return chain([struct.pack("<80xI", count)], facets)


def ply(count: int) -> Iterable[bytes]:
    head = f"ply\nformat ascii 1.0\nelement vertex {3 * count}\n"
    head += "".join(f"property float {axis}\n" for axis in "xyz")
    head += f"element face {count}\nproperty list uchar int vertex_indices\nend_header\n"
    return chain([head.encode()], rows("{:.3f} {:.3f} {:.3f}", corners(count)), faces("3 {} {} {}", count, 0))


def glb(count: int) -> Iterable[bytes]:
    root = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3 * count, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36 * count}],
        "buffers": [{"byteLength": 36 * count}],
    }
    head = struct.pack("<4s3I4s", b"glTF", 2, 28 + 1024 + 36 * count, 1024, b"JSON")
    head += json.dumps(root).ljust(1024).encode() + struct.pack("<I4s", 36 * count, b"BIN")
    return chain([head], (struct.pack("<3f", *corner) for corner in corners(count)))


def las(count: int) -> Iterable[bytes]:
    head = struct.pack("<4s20x2B68xHIIBHI20x", b"LASF", 1, 2, 227, 227, 0, 0, 20, count)
    head += struct.pack("<3d72x", 0.001, 0.001, 0.001)
    records = (struct.pack("<3iH6x", *(round(c * 1000) for c in p), i % 999) for i, p in enumerate(points(count)))
    return chain([head], records)


def three_mf(count: int) -> Iterable[bytes]:
    """Through a file, since a child's peak memory is never less than its parent's."""
    with tempfile.TemporaryFile() as archive:
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files, files.open("3D/3dmodel.model", "w") as part:
            part.write(b'<model><resources><object id="1"><mesh><vertices>')
            part.writelines(rows('<vertex x="{:.3f}" y="{:.3f}" z="{:.3f}"/>', corners(count)))
            part.write(b"</vertices><triangles>")
            part.writelines(faces('<triangle v1="{}" v2="{}" v3="{}"/>', count, 0))
            part.write(b'</triangles></mesh></object></resources><build><item objectid="1"/></build></model>')
        archive.seek(0)
        yield from archive


def cif(count: int) -> Iterable[bytes]:
    tags = "".join(f"_atom_site.{tag}\n" for tag in ("type_symbol", "Cartn_x", "Cartn_y", "Cartn_z"))
    return chain([f"data_x\nloop_\n{tags}".encode()], rows("C {:.3f} {:.3f} {:.3f}", points(count)))


def scene(count: int) -> Iterable[bytes]:
    nodes = rows('{{"sphere": {{"radius": 1}}, "translation": [{:.3f}, {:.3f}, {:.3f}]}},', points(count))
    return chain([b'{"version": 1, "nodes": ['], nodes, [b"{}]}"])


ATOM = "ATOM      1  CA  GLY A   1    {:8.3f}{:8.3f}{:8.3f}"
FILES: list[tuple[str, str, int, Callable[[int], Iterable[bytes]]]] = [
    ("glb", "triangles", 200_000, glb),
    (
        "obj",
        "triangles",
        200_000,
        lambda n: chain(rows("v {:.3f} {:.3f} {:.3f}", corners(n)), faces("f {} {} {}", n, 1)),
    ),
    ("stl", "triangles", 200_000, stl),
    ("3mf", "triangles", 200_000, three_mf),
    ("ply", "triangles, as text", 200_000, ply),
    ("xyz", "points", 200_000, lambda n: rows("{:.3f} {:.3f} {:.3f}", points(n))),
    ("las", "points", 200_000, las),
    ("pdb", "atoms", 200_000, lambda n: rows(ATOM, points(n))),
    ("cif", "atoms", 200_000, cif),
    ("json", "nodes", 20_000, scene),
]


def measure(binary: str, path: Path) -> tuple[float, float]:
    """Seconds and MiB."""
    start = time.perf_counter()
    process = subprocess.Popen([binary, "pick", path, "--at=0,0", "--method=ray"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{path.name} did not open")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    print("| File at 1× | Time | At 10× | Memory | At 10× |\n| --- | --: | --: | --: | --: |")
    for extension, what, count, content in FILES:
        results = []
        for size in (count, 10 * count):
            with tempfile.NamedTemporaryFile(suffix=f".{extension}") as file:
                file.writelines(content(size))
                file.flush()
                results.append(min(measure(sys.argv[1], Path(file.name)) for _ in range(3)))
        (seconds, memory), (more_seconds, more_memory) = results
        cells = (
            f"{seconds * 1e3:.0f} ms | {more_seconds / seconds:.1f}× | {memory:.0f} MiB | {more_memory / memory:.1f}×"
        )
        print(f"| {extension}, {count:,} {what} | {cells} |")


if __name__ == "__main__":
    main()
