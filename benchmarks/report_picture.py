"""The README's picture: the top of the report on the example, as headless Chromium shows it.

Usage: python benchmarks/report_picture.py [--browser PROGRAM]
"""

import os
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import click
from PIL import Image

from alors.report import make_report
from aslib_loaders import load_example

WIDTH = 1240
HEIGHT = 1750
SCALE = 1.25
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]


@click.command(help=__doc__)
@click.option("--browser", default="chromium", show_default=True)
@click.option("-o", "--output", default="docs/figures/report.png", type=click.Path(path_type=Path), show_default=True)
def main(browser: str, output: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        picture = Path(folder, "report.png")
        replace(make_report(load_example()), source="example").save(page)
        flags = ["--headless", "--no-first-run", "--hide-scrollbars", *(f"--disable-{name}" for name in QUIET)]
        flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
        flags += [f"--user-data-dir={folder}/profile", f"--screenshot={picture}"]
        flags += [f"--window-size={WIDTH},{HEIGHT}", f"--force-device-scale-factor={SCALE}"]
        subprocess.run([browser, *flags, page.as_uri()], check=True, capture_output=True)
        Image.open(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(output, optimize=True)


if __name__ == "__main__":
    main()
