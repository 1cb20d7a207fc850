"""Time STEP files from the path to the first pick, beside OpenCASCADE's reading and meshing. Prints a Markdown table.

It needs the cadquery-ocp package, and `cargo build --release --bins --example bench`. It writes two files of its own,
one with ten times the faces of the other, and also takes the STEP files that are named.
"""

import argparse
import json
import math
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Builder
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepFilletAPI import BRepFilletAPI_MakeFillet
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt
from OCP.Message import Message
from OCP.STEPControl import STEPControl_AsIs, STEPControl_Reader, STEPControl_Writer
from OCP.TopAbs import TopAbs_EDGE, TopAbs_SOLID
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS, TopoDS_Compound

RELEASE = Path(__file__).parent.parent / "target" / "release"
ROUNDS = 3
BLOCK_COUNTS = (36, 360)
# These are truepick's own: a fraction of each solid's diagonal, and radians.
DEFLECTION = 1e-3
TURN = 0.35
SIZE = (1280, 720)
PIXEL_COUNT = 1000


def subshapes(shape: Any, kind: Any) -> list[Any]:
    found = []
    explorer = TopExp_Explorer(shape, kind)
    while explorer.More():
        found.append(explorer.Current())
        explorer.Next()
    return found


def block(x: float, y: float, height: float) -> Any:
    """Return a block with a bore and all edges rounded. Its faces are planes, cylinders, spheres and tori."""
    box = BRepPrimAPI_MakeBox(gp_Pnt(x, y, 0), 8, 8, height).Shape()
    bore = BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(x + 4, y + 4, -1), gp_Dir(0, 0, 1)), 1.5, height + 2).Shape()
    drilled = BRepAlgoAPI_Cut(box, bore).Shape()
    fillet = BRepFilletAPI_MakeFillet(drilled)
    for edge in subshapes(drilled, TopAbs_EDGE):
        fillet.Add(0.8, TopoDS.Edge(edge))
    return fillet.Shape()


def write_blocks(path: Path, count: int) -> None:
    """Write a grid of blocks. No two have the same height, so they share no geometry."""
    builder, blocks = BRep_Builder(), TopoDS_Compound()
    builder.MakeCompound(blocks)
    for index in range(count):
        row, column = divmod(index, math.isqrt(count))
        builder.Add(blocks, block(10 * column, 10 * row, 4 + index / count))
    writer = STEPControl_Writer()
    writer.Transfer(blocks, STEPControl_AsIs)
    writer.Write(str(path))


def opencascade_ms(path: Path) -> float:
    began = time.perf_counter()
    reader = STEPControl_Reader()
    reader.ReadFile(str(path))
    reader.TransferRoots()
    for solid in subshapes(reader.OneShape(), TopAbs_SOLID):
        box = Bnd_Box()
        BRepBndLib.Add_s(solid, box)
        BRepMesh_IncrementalMesh(solid, DEFLECTION * math.sqrt(box.SquareExtent()), False, TURN, True)
    return (time.perf_counter() - began) * 1e3


def run(*command: str | Path) -> list[Any]:
    """Run one of truepick's programs, and return its JSON lines."""
    output = subprocess.run([RELEASE / command[0], *command[1:]], check=True, stdout=subprocess.PIPE, text=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def write_view(path: Path, bounds: Any, camera: Path, pixels: Path) -> None:
    """Write a camera that frames the model, and pixels that all hit it."""
    low, high = np.array(bounds)
    target = (low + high) / 2
    eye = target + np.linalg.norm(high - low) * np.array([0.4, -0.6, 0.8])
    camera.write_text(json.dumps({"eye": eye.tolist(), "target": target.tolist(), "up": [0, 0, 1]}))
    np.savetxt(pixels, np.random.default_rng(0).integers(0, SIZE, (30 * PIXEL_COUNT, 2)), fmt="%d")
    picks = run("truepick", "pick", path, "--camera", camera, "--pixels", pixels, "--method=ray", "--json")
    np.savetxt(pixels, [pick["pixel"] for pick in picks if pick["hit"]][:PIXEL_COUNT], fmt="%d")


def compare(path: Path, folder: Path) -> None:
    camera, pixels, facets = folder / "camera.json", folder / "pixels.txt", folder / "facets.3mf"
    (info,) = run("truepick", "info", path, "--json")
    write_view(path, info["bounds"], camera, pixels)
    run("truepick", "save", path, "--output", facets, "--json")
    rounds = []
    for _ in range(ROUNDS):
        (true,) = run("examples/bench", path, camera, pixels)
        (faceted,) = run("examples/bench", facets, camera, pixels)
        theirs = opencascade_ms(path)
        rounds.append(
            [true["first_pick_ms"], theirs, true["peak_rss_mb"], true["pick_us_median"], faceted["pick_us_median"]]
        )
    first, theirs, memory, pick, faceted_pick = (statistics.median(column) for column in zip(*rounds))
    opening = f"{first:.0f} | {theirs:.0f} | {theirs / first:.1f} | {memory:.0f}"
    print(f"| {path.stem} | {info['faces']:,} | {opening} | {pick:.2f} | {pick / faceted_pick:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    files = parser.parse_args().files
    # OpenCASCADE would print its progress into the table.
    Message.DefaultMessenger_s().ChangePrinters().Clear()
    print(
        "| File | Faces | First pick ms | OpenCASCADE ms | Ratio | RSS MB | Proved pick µs | Over one on the facets |"
    )
    print("| --- " + "| --: " * 7 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for count in BLOCK_COUNTS:
            path = folder / f"blocks-{count}.step"
            write_blocks(path, count)
            compare(path, folder)
        for path in files:
            compare(path, folder)


if __name__ == "__main__":
    main()
