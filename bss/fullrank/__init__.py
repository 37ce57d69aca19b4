"""The default method. docs/default-method.md states its model.

census       how many talk, and what to learn from. It asks:
  solos        who is ever heard alone
  arrivals     from which directions sound arrives
fitting      `fit`, which runs, in order:
  subspace     whiten each bin, keeping at most a few dimensions
  noise        a first estimate of stationary noise
  start        first guesses at the talkers, from the census or the 2007 method
  direct_path  one delay per talker and microphone
  refinement   classify, with priors that tie the bins together; each bin starts twice
  multiframe   the reverberation model, and its Wiener filter; the likeliest start is kept
  variances    what it knows of speech
model        what `fit` returns: the talkers as plain arrays, which filter any stretch
stretches    walks through a recording of any length with the model

Kernels want frames first and bins last, so variances and posteriors are (frames, classes, bins).
"""
