# Do the paper's four aligners keep their order outside its set-up?
experiment:
  name: robustness
  title: The four aligners outside the paper's set-up
  present: studies.robustness
combinations: 16
listen: 0
cases:
  As in the paper: {}
  Random positions: {talkers.angles: random, room.distance: random, room.size: random}
  Unequal levels: {talkers.levels: random}
  Diffuse noise: {noise.kind: diffuse, noise.snr: 10}
  Babble: {noise.kind: babble, noise.snr: 10}
  Taking turns: {talkers.overlap: 0.2, duration: 12}
grid:
  aligner: [tdoa, envelope, posterior, optimal]
