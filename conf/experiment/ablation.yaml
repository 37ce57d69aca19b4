# What each stage of the default method is worth.
experiment:
  name: ablation
  title: The default method, one stage at a time
  score: image_sdr
method: fullrank
listen: 0
cases:
  "4 talkers, 3 mics, 60 cm": {room.distance: 0.6}
  "4 talkers, 3 mics, 120 cm": {room.distance: 1.2}
  "4 talkers, 3 mics, 60 cm, 15 dB SNR": {room.distance: 0.6, noise.snr: 15}
  "2 talkers, 4 mics, 120 cm, 10 dB SNR":
    {room.distance: 1.2, noise.snr: 10, talkers.count: 2, array.microphones: 4, array.spacing: 0.08}
grid:
  room.rt60: [0.2, 0.38]
# The first variant is the baseline of the paired differences.
variants:
  All stages: {}
  No noise class: {method.noise: false}
  No direct paths: {method.delays: false}
  No splits: {method.splits: false}
  No tied bins: {method.rounds: 0}
  No reverberation model: {method.span: 1}
  Whitened 2007 method: {method: sawada2007, classifier: whitened}
