"""The default method. docs/default-method.md states its model.

census       how many talk, and what to learn from. It asks:
  solos        who is ever heard alone
  seats        who has changed seats
  arrivals     from which directions sound arrives
fitting      `fit`, which takes `options` and runs, in order:
  subspace     whiten each bin, keeping at most a few dimensions
  noise        a first estimate of stationary noise
  start        first guesses at the talkers' direct paths, from the census and the 2007 method
  direct_path  one delay per talker and microphone
  refinement   classify, with priors that tie the bins together; each bin starts twice
  splitting    more starts, if the guesses disagree
  learning     the fit from one start
  ranges       how much work each range of frequencies gets
  multiframe   the reverberation model, and its Wiener filter; the likeliest start is kept
  variances    what it knows of speech
twins        joins two outputs that hold one talker
model        what `fit` returns: the talkers as plain arrays, which filter any stretch
  presence     who is silent, in a conversation
  gaps         which channel is missing; coverage tells if it can then be used at all
stretches    walks through a recording of any length with the model

Kernels want frames first and bins last, so variances and posteriors are (frames, classes, bins).
"""
