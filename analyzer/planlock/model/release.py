"""The release of planlock, and the format of the plans and records that it writes."""

RELEASE = "0.1.0"
FORMAT = 1
