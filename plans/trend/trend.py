"""The median of the slopes between every two requests, with its interval."""

import csv
import os
import sys
from pathlib import Path

import scipy

source, target = map(Path, sys.argv[1:])
rows = list(csv.DictReader(source.read_text(encoding="utf-8").splitlines()))
latency, load = ([float(row[column]) for row in rows] for column in ("latency", "load"))
fit = scipy.stats.theilslopes(latency, load, alpha=float(os.environ["PLANLOCK_LEVEL"]))
target.write_text(f"term,estimate,conf.low,conf.high\nslope,{fit.slope},{fit.low_slope},{fit.high_slope}\n")
Path("versions.txt").write_text(f"scipy {scipy.__version__}")
