"""Writes data/anes96.csv: the American National Election Studies' 1996 extract, in the public domain."""

from pathlib import Path

from statsmodels.datasets import anes96

output = Path(__file__).parent / "data" / "anes96.csv"
output.parent.mkdir(exist_ok=True)
anes96.load_pandas().data.to_csv(output, index=False)
