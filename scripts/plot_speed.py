#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Plots time against sigma from what bench-gpu printed. It needs Matplotlib."""

import argparse
import math
import re
from pathlib import Path

from matplotlib.figure import Figure

BLUR = re.compile(r"RGBA:3840x2160:(\d+\.?\d*)")

# A line's label, the column of its times, and its style.
LINES = [
    ("NPP", 4, "s-C1"),
    ("cudaconvfilter", 1, "o-C0"),
    ("copying the frame", 2, "--k"),
]


def read_blurs(report: str) -> dict[float, list[str]]:
    """Returns the columns of each plain blur's row, by rising sigma."""
    rows = {}
    for line in report.splitlines():
        columns = line.split()
        if columns and (blur := BLUR.fullmatch(columns[0])):
            rows[float(blur[1])] = columns
    return dict(sorted(rows.items()))


def read_time(column: str) -> float:
    return math.nan if column == "-" else float(column)


def draw(rows: dict[float, list[str]], card: str) -> Figure:
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for label, column, style in LINES:
        times = [read_time(row[column]) for row in rows.values()]
        axes.loglog(list(rows), times, style, label=label, markersize=4)
    sigmas = [2**i for i in range(9)]
    axes.set_xticks(sigmas, [str(sigma) for sigma in sigmas])
    axes.set_xticks([], minor=True)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(
        title=f"Gaussian blur of 3840×2160 RGBA, {card}",
        xlabel="σ in pixels",
        ylabel="µs a frame",
        ylim=(10, None),
    )
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the output of bench-gpu")
    parser.add_argument("picture", type=Path, help="the PNG file to write")
    args = parser.parse_args()
    try:
        report = args.report.read_text()
        rows = read_blurs(report)
        if not rows:
            parser.error(f"{args.report} has no row for a blur of RGBA:3840x2160")
        draw(rows, card=report.partition(";")[0]).savefig(args.picture, dpi=110)
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
