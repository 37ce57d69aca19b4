"""The default method. docs/default-method.md takes a recording through it, file by file.

Start at driver.py. Kernels want frames first and bins last, so in this package variances and
posteriors are (frames, classes, bins), and observations are (bins, dimensions, frames).
"""
