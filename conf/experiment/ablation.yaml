# @package _global_
# What each stage of the default method is worth.
experiment:
  name: ablation
  title: The default method, one stage at a time
  score: image_sdr
method: fullrank
combinations: 4
listen: 0
grid:
  room.rt60: [0.13, 0.27, 0.45]
  room.distance: [0.6, 1.2]
# A label and its options, such as `No noise class: {method.noise: false}`.
# The first is the baseline of the paired differences.
variants:
  All stages: {}
  Whitened 2007 method: {method: sawada2007, classifier: whitened}
