"""One engine for all resampling.

A scheme turns random words into whole weights on blocks of rows, and a statistic is a function of
`weights @ features`. Draw r owns a fixed slice of one raw PCG64 stream, which is all that numpy promises to keep, so
results depend on the seed and the values alone.
"""
