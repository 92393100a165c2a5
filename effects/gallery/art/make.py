#!/usr/bin/env python3
"""Writes the gallery's textures and models beside this file. It needs only Python."""

import colorsys
import json
import random
import struct
import zlib
from collections.abc import Callable, Sequence
from math import cos, dist, floor, hypot, pi, sin, tau
from pathlib import Path

Vector = Sequence[float]
Paint = Callable[[float, float, float], Vector]
Surface = Callable[[float, float], Vector]

HERE = Path(__file__).parent
DICE = random.Random(7)
LATTICE = [DICE.uniform(-1, 1) for _ in range(16**3)]


def mix(a: float, b: float, share: float) -> float:
    return a + (b - a) * share


def smoothstep(low: float, high: float, x: float) -> float:
    share = min(max((x - low) / (high - low), 0), 1)
    return share * share * (3 - 2 * share)


def noise(*point: float) -> float:
    """Value noise in -1..1, of three numbers."""
    i, j, k = (floor(x) for x in point)
    u, v, w = (smoothstep(0, 1, x % 1) for x in point)

    def row(j: int, k: int) -> float:
        start = (k % 16 * 16 + j % 16) * 16
        return mix(LATTICE[start + i % 16], LATTICE[start + (i + 1) % 16], u)

    return mix(mix(row(j, k), row(j + 1, k), v), mix(row(j, k + 1), row(j + 1, k + 1), v), w)


def write_png(name: str, side: int, columns: int, rows: int, paint: Paint) -> None:
    """`paint(x, y, progress)` gives sRGB and opacity in 0..1. In each cell x and y run over -1..1."""
    lines = bytearray()
    for top in range(side * rows):
        lines.append(0)
        for left in range(side * columns):
            x, y = ((at % side + 0.5) / side * 2 - 1 for at in (left, top))
            progress = (top // side * columns + left // side) / (columns * rows)
            lines.extend(round(min(max(it, 0), 1) * 255) for it in paint(x, -y, progress))

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", side * columns, side * rows, 8, 6, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(lines, 9)) + chunk(b"IEND", b"")
    (HERE / name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


def steam(x: float, y: float, progress: float) -> Vector:
    """A puff that rolls over and wears thin, lit from above."""

    def billows(x: float, y: float) -> float:
        x, y = x + 0.18 * noise(x * 2, y * 2, progress * 2 + 9), y - progress * 0.4
        return sum(abs(noise(x * f + f, y * f, progress * 1.6 + f)) / f for f in (2, 4.1, 8.3))

    body, here = max(1 - x * x - y * y, 0), billows(x, y)
    opacity = smoothstep(0, 0.9, body * (0.45 + 1.3 * here) - 0.45 * progress) * body**0.5
    light = 0.84 + 0.1 * y + 0.55 * (here - billows(x + 0.03, y + 0.08))
    return light, light, light, opacity


def petal(x: float, y: float, _: float) -> Vector:
    """A cherry petal, with its stalk at the bottom and a notch at the top."""
    up = (y + 0.94) / 1.88
    half_width = 0.66 * max(sin(pi * min(max(up, 0), 1) ** 1.5), 0) ** 0.6
    inside = min(half_width - abs(x), (0.72 + abs(x) * 1.3 - y) * 0.6)
    pale = smoothstep(-0.1, 0.75, up) - 0.05 * cos(x / (up + 0.3) * 22)
    return mix(0.93, 1, pale), mix(0.3, 0.74, pale), mix(0.52, 0.83, pale), smoothstep(0, 0.05, inside)


def coin(x: float, y: float, progress: float) -> Vector:
    """Half a turn of a coin with a square hole."""
    turn = progress * pi
    width, depth = max(abs(cos(turn)), 0.02) * 0.9, 0.08 * sin(turn)
    x, y = x * (1 if turn < pi / 2 else -1), y / 0.9
    across = (x - depth) / width
    radius, hole = hypot(across, y), max(abs(across), abs(y))
    outline = hypot(max(abs(x) - depth, 0) / width, y)
    raised = smoothstep(0.76, 0.82, radius) + smoothstep(0.4, 0.34, hole)
    shine = smoothstep(0.22, 0, abs(across * 0.6 + y - 0.3 + sin(turn * 2) * 0.8))
    tone = mix(0.45 + 0.15 * y + 0.3 * raised + 0.3 * shine, 0.15, smoothstep(0.96, 1, radius))
    opacity = smoothstep(1.03, 0.98, outline) * smoothstep(0.2, 0.24, hole)
    return mix(0.72, 1.15, tone), mix(0.33, 0.98, tone), 0.5 * tone**3, opacity


def bricks(x: float, y: float, _: float) -> Vector:
    """Four courses of two stones, which repeat without a seam."""
    course, up = divmod((y + 1) * 2, 1)
    brick, along = divmod((x + 1 + course / 2) % 2, 1)
    grain = noise(x * 8, y * 8, 0) * 0.5 + noise(x * 24, y * 24, 5) * 0.35
    inside = smoothstep(0.02, 0.09, min(up, 1 - up, along * 2, 2 - along * 2) + grain * 0.03)
    tone = mix(0.2, 0.56 + 0.12 * noise(brick, course, 3) + 0.1 * grain + 0.1 * (up - 0.5), inside)
    return tone, tone * 0.92, tone * 0.82, 1


def minus(a: Vector, b: Vector) -> Vector:
    return [p - q for p, q in zip(a, b)]


def cross(a: Vector, b: Vector) -> Vector:
    return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]


def unit(v: Vector) -> Vector:
    return [it / hypot(*v) for it in v]


def write_glb(name: str, columns: int, rows: int, place: Surface, paint: Surface) -> None:
    """A surface over u and v in 0..1, with `place(u, v)` and the linear colour `paint(u, v)`."""
    grid = [(u / columns, v / rows) for v in range(rows + 1) for u in range(columns + 1)]
    places = [place(u, v) for u, v in grid]

    def normal(u: float, v: float) -> Vector:
        v = min(max(v, 0.002), 0.998)
        slopes = (minus(place(u + du, v + dv), place(u, v)) for du, dv in ((1e-3, 0), (0, 1e-3)))
        return unit(cross(*slopes))

    indices = [
        (v + dv) * (columns + 1) + u + du
        for v in range(rows)
        for u in range(columns)
        for du, dv in ((0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1))
    ]
    vectors = places, [normal(*at) for at in grid], [paint(*at) for at in grid]
    parts = [b"".join(struct.pack("<3f", *it) for it in part) for part in vectors]
    parts.append(struct.pack(f"<{len(indices)}H", *indices))
    stored = list(zip(*struct.iter_unpack("<3f", parts[0])))
    accessors: list[dict[str, object]]
    accessors = [{"componentType": 5126, "type": "VEC3", "count": len(grid)} for _ in vectors]
    accessors[0].update(min=[min(it) for it in stored], max=[max(it) for it in stored])
    accessors.append({"componentType": 5123, "type": "SCALAR", "count": len(indices)})
    data = b"".join(parts)
    attributes = {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 3}]}],
        "accessors": [{**it, "bufferView": nth} for nth, it in enumerate(accessors)],
        "bufferViews": [
            {"buffer": 0, "byteOffset": nth * len(parts[0]), "byteLength": len(part)}
            for nth, part in enumerate(parts)
        ],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    (HERE / name).write_bytes(struct.pack("<4sII", b"glTF", 2, len(body) + 12) + body)


def stone(u: float, v: float) -> Vector:
    """A lumpy ball, about 1 across."""
    outward = sin(v * pi) * sin(u * tau), -cos(v * pi), sin(v * pi) * cos(u * tau)
    lumps = sum(noise(*(it * f + 3.3 for it in outward)) * 0.06 / f for f in (1.4, 3.1))
    return [it * (0.5 + lumps) for it in outward]


def stone_color(u: float, v: float) -> Vector:
    return [0.8 + (dist(stone(u, v), (0, 0, 0)) - 0.5) * 5] * 3


def knot(u: float, v: float) -> Vector:
    """A trefoil of round tube, about 3 across, standing in XY."""

    def middle(u: float) -> Vector:
        turn = u * tau
        return [it * 0.42 for it in (sin(turn) + 2 * sin(2 * turn), cos(turn) - 2 * cos(2 * turn), -sin(3 * turn))]

    ahead = unit(minus(middle(u + 1e-3), middle(u)))
    side = unit(cross(ahead, (0, 0, 1)))
    around = zip(middle(u), side, cross(side, ahead))
    return [at + 0.2 * (a * cos(v * tau) + b * sin(v * tau)) for at, a, b in around]


def knot_color(u: float, _: float) -> Vector:
    return [it**2.2 for it in colorsys.hsv_to_rgb(0.72 + 0.22 * cos(u * tau), 0.8, 1)]


write_png("steam.png", 96, 4, 4, steam)
write_png("petal.png", 64, 1, 1, petal)
write_png("bricks.png", 128, 1, 1, bricks)
write_png("coin.png", 64, 4, 2, coin)
write_glb("stone.glb", 20, 12, stone, stone_color)
write_glb("knot.glb", 96, 10, knot, knot_color)
