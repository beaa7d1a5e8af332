"""Writes the first N visitors of a simulated shop to data/visits.csv. Usage: python simulate.py N"""

import random
import sys
from pathlib import Path

CHANCES = {"one page": 0.12, "three pages": 0.10}

shop, rows = random.Random(1), ["visitor,arrival,checkout,purchased"]
for arrival in range(1, int(sys.argv[1]) + 1):
    checkout = "one page" if shop.random() < 0.5 else "three pages"
    rows.append(f"v{arrival},{arrival},{checkout},{int(shop.random() < CHANCES[checkout])}")

output = Path(__file__).parent / "data" / "visits.csv"
output.parent.mkdir(exist_ok=True)
output.write_text("\n".join(rows) + "\n")
