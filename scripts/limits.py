#!/usr/bin/env python3
"""Checks that files past a limit are refused within a second under a cap of 2 GB, and that ten
times the usual size takes at most ten times the time and memory. It needs Linux.

usage: scripts/limits.py target/release/mizzle [CASE...]
"""

import io
import json
import os
import resource
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

Files = str | Mapping[str, str | bytes]
MIB = 1 << 20


def lines(count: int, line: str) -> str:
    """Copies of a line, with `#` as the number of each and `@` as the next."""
    return "".join(line.replace("#", str(n)).replace("@", str(n + 1)) + "\n" for n in range(count))


def emitter(body: str) -> str:
    return f"emitter a {{ burst = 1\n{body} }}\n"


def update(body: str) -> str:
    return emitter(f"update {{ {body} }}")


def png(side: int, pixels: bytes) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(pixels)) + chunk(b"IEND", b"")


def cloud(points: int) -> str:
    return json.dumps({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 0}}]}],
        "accessors": [{"componentType": 5126, "count": points, "type": "VEC3"}],
    })


def archive(entries: Iterable[tuple[str, bytes]]) -> Files:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as writer:
        for name, content in entries:
            writer.writestr(name, content)
    return {"a.fxpack": data.getvalue()}


TEXTURED = emitter('draw sprite { shade { alpha = sample_alpha("a.png", uv) } }')
SOLID = emitter('draw mesh { shape = "a.gltf" }')
GRID = "grid g { cells = (N, N, N); low = (0, 0, 0); high = (1, 1, 1) }\n"
ENDLESS = "for i in 0..1e9 { size = sin(size) }"

# The words of each refusal, and the files.
REFUSED: dict[str, tuple[str, Callable[[], Files]]] = {
    "source": ("1 MiB", lambda: "//" + "x" * MIB),
    "huge source": ("1 MiB", lambda: "//" + "x" * 250 * MIB),
    "huge manifest": ("1 MiB", lambda: {"pack.ron": "//" + "x" * 250 * MIB}),
    "nesting": ("64", lambda: "let a = " + "(" * 500_000),
    "nesting in RON": ("64", lambda: {"a.fx.ron": "[" * 900_000}),
    "loop": ("65,536", lambda: update(ENDLESS)),
    "empty loops": ("65,536", lambda: update("for i in 0..1e9 { for j in 0..1e9 { } }")),
    "inlining": ("65,536", lambda: "fn f0(x) { sin(x) }\n"
                 + lines(40, "fn f@(x) { f#(x) + f#(x * x + #) }") + update("size = f40(size)")),
    "statements": ("65,536", lambda: update("size=sin(size)\n" * 69_000)),
    "large emitters": ("limit of operations", lambda: lines(
        256, "emitter e# { burst = 1; update { for i in 0..60000 { size = sin(size) } } }")),
    "gradients": ("65,536", lambda: update("let x = size; for i in 0..9000 { x = sin(x) }\n"
                                           "for i in 0..9000 { alpha += gradient(x + i, size) }")),
    "curve": ("65,536", lambda: update("size = curve(age," + lines(60_000, "#:#.5,") + ")")),
    "particles": ("2^30", lambda: "emitter a { count = 2e9 }"),
    "prewarm": ("60 s", lambda: "emitter a { count = 9; prewarm = 61; update { collide(ground()) } }"),
    "emitters": ("256", lambda: lines(40_000, "emitter e#{burst=1}")),
    "attributes": ("256", lambda: emitter(lines(70_000, "attr a#=0"))),
    "emits": ("256", lambda: emitter("born { for i in 0..60000 { emit(b) } }") + "emitter b {}"),
    "chains": ("1024", lambda: emitter("born { emit(e0) }")
               + lines(200, "emitter e# { born { emit(e@); emit(e@) } }") + "emitter e200 {}"),
    "parameters": ("1024", lambda: lines(60_000, "param p#=0")),
    "arguments": ("64", lambda: f"fn f({lines(50_000, 'a#,')}) {{ 1 }}\nlet x = f({lines(50_000, 'a#:1,')})"),
    "draws": ("32", lambda: emitter("draw sprite{}\n" * 70_000)),
    "grid": ("cells", lambda: GRID.replace("N", "9999")),
    "list": ("1048576", lambda: {"a.fx": 'param b = points("a.gltf", 1e9)', "a.gltf": cloud(1 << 21)}),
    "used files": ("64 files", lambda: lines(60_000, 'use "#.fx"')),
    "tiers": ("32", lambda: {"a.fx": "", "tiers.ron": "[" + lines(20_000, '(name:"t#",compute:true,burst_cap:1),') + "]"}),
    "syntax errors": ("expected", lambda: "let a = = 1\n" * 80_000),
    "unknown names": ("nope", lambda: lines(40_000, "let name# = nope#")),
    "image": ("8192", lambda: {"a.fx": TEXTURED, "a.png": png(60_000, bytes(9))}),
    "model": ("too large", lambda: {"a.fx": SOLID, "a.gltf": cloud(1 << 40)}),
    "model's text": ("1048576", lambda: {"a.fx": SOLID, "a.gltf": '{"nodes": [' + "{}," * 20 * MIB + "{}]}"}),
    "archive": ("256 MiB", lambda: archive([("a.bin", bytes(300 * MIB))])),
    "archive's files": ("10000", lambda: archive((f"{n}.bin", b"") for n in range(200_000))),
}

SPARKS = """burst = 50; born { velocity = on_sphere(#) }
    update { turbulence(); collide(ground()) }; draw streak { alpha = 1 - t }"""
SIM = "sim --backend cpu --time"

# The command and the files, for 1 and for 10 times the usual size.
GROWN: dict[str, Callable[[int], tuple[str, Files]]] = {
    "more emitters": lambda n: ("check", lines(8 * n, f"emitter e# {{ {SPARKS} }}")),
    "more statements": lambda n: ("check", update(lines(200 * n, "size += sin(size + #) * age"))),
    "more effects": lambda n: ("check", {f"{nth}.fx": lines(3, f"emitter e# {{ {SPARKS} }}") for nth in range(20 * n)}),
    "more cues": lambda n: ("check", {"a.fx": emitter(""), "scenes/a.ron": "(duration: 9, cues: ["
                                      + '(time: 1, event: "a"),\n' * 500 * n + "])"}),
    "larger texture": lambda n: ("check", {"a.fx": TEXTURED, "a.png": png(int(1024 * n**0.5), bytes(2 * MIB))}),
    "more particles": lambda n: (f"{SIM} 1", f"emitter a {{ count = {50_000 * n}; update {{ turbulence() }} }}"),
    "more time": lambda n: (f"{SIM} {10 * n}", "emitter a { rate = 5000; update { turbulence() } }"),
}


class Run(NamedTuple):
    status: int
    output: str
    seconds: float
    megabytes: float


def run(command: str, files: Files) -> Run:
    """The time is that of all threads together, which a busy machine does not change."""

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10,) * 2)

    named = {"a.fx": files} if isinstance(files, str) else files
    with tempfile.TemporaryDirectory() as folder:
        for name, content in named.items():
            path = Path(folder, name)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        target = next((name for name in named if name in ("a.fx", "a.fxpack") and len(named) == 1), ".")
        # GNU time is small. A child of this script would count the script's memory as its own.
        line = ["time", "-q", "-o", "cost", "-f", "%M", os.path.abspath(sys.argv[1]), *command.split(), target]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        ran = subprocess.run(line, cwd=folder, preexec_fn=cap, capture_output=True, text=True, check=False)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Run(ran.returncode, ran.stderr, seconds, int(Path(folder, "cost").read_text()) / 1000)


def is_refused(name: str) -> bool:
    words, files = REFUSED[name]
    ran = run("check", files())
    names_file = any(file in ran.output for file in ("a.fx", ".ron"))
    print(f"{name:16} {ran.seconds:5.2f} s {ran.megabytes:4.0f} MB  {ran.output.partition(chr(10))[0][:110]}")
    return ran.status == 1 and ran.seconds < 1 and words in ran.output and names_file


def grows_evenly(name: str) -> bool:
    usual, large = (min((run(*GROWN[name](n)) for _ in range(3)), key=lambda it: it.seconds) for n in (1, 10))
    time, memory = large.seconds / usual.seconds, large.megabytes / usual.megabytes
    print(f"{name:16} {usual.seconds:5.2f} s x {time:4.1f}, {usual.megabytes:3.0f} MB x {memory:4.1f} {large.output[:200]}")
    # Timing is no steadier than a tenth or two.
    return usual.status == large.status == 0 and time < 12 and memory < 10


if __name__ == "__main__":
    cases = sys.argv[2:] or [*REFUSED, *GROWN]
    failed = [name for name in cases if not (is_refused if name in REFUSED else grows_evenly)(name)]
    sys.exit(f"FAILED: {', '.join(failed)}" if failed else 0)
