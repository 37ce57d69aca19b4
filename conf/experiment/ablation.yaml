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
  noise.snr: [60, 15]
# The first variant is the baseline of the paired differences.
variants:
  All stages: {}
  No noise class: {method.noise: false}
  No direct paths: {method.delays: false}
  No tied bins: {method.rounds: 0}
  No reverberation model: {method.span: 1}
  Whitened 2007 method: {method: sawada2007, classifier: whitened}
