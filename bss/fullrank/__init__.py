"""The stages of the default method, in the order in which `learning.py` runs them.

excerpts     what to learn from, when the recording is long
subspace     whiten each bin, keeping at most a few dimensions
noise        a first estimate of stationary noise
start        the two-stage method
direct_path  its centroids, reduced to one delay per microphone
refinement   classify again, with full-rank classes and priors that tie the bins together
multiframe   the reverberation model, and its Wiener filter

`separator.py` applies what was learnt, and `stretches.py` walks through a recording with it.
"""
