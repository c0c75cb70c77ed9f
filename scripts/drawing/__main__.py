"""Makes docs/pictures again. It prints the output that the tutorial shows."""

import argparse
from pathlib import Path

from . import charts, pages

ROOT = Path(__file__).resolve().parents[2]

parser = argparse.ArgumentParser(prog="scripts/pictures", description=__doc__)
parser.add_argument("calibration", type=Path, help="a file with the output of scripts/calibrate")
calibration = parser.parse_args().calibration

folder = ROOT / "docs/pictures"
folder.mkdir(exist_ok=True)
charts.draw_power(calibration.read_text(), folder / "power.svg")
charts.draw_peers((ROOT / "docs/library/performance.md").read_text(), folder / "peers.svg")
charts.draw_passes(folder / "passes.svg")
pages.photograph_report(ROOT / "examples/tutorial", folder / "report.png")
pages.photograph_dashboard(ROOT / "examples/tutorial", folder / "dashboard.png")
