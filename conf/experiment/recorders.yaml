# One of three microphones on a table has a recorder of its own.
experiment:
  name: recorders
  title: A recorder's faults, with and without synchronising
  present: studies.recorders
  score: image_sdr
duration: 12.0
combinations: 6
listen: 0
metrics: [bss_eval]
room: {rt60: 0.3}
array: {microphones: 3, spacing: 0.3}
talkers: {count: 3, angles: random, overlap: 0.2}
noise: {snr: 30}
cases:
  No fault: {}
  5 ms late: {recorders.offset: 0.005}
  50 ms late: {recorders.offset: 0.05}
  0.5 s late: {recorders.offset: 0.5}
  5 ppm: {recorders.drift: 5}
  20 ppm: {recorders.drift: 20}
  100 ppm: {recorders.drift: 100}
  1 dB step: {recorders.gain_step: 1}
  3 dB step: {recorders.gain_step: 3}
  10 dB step: {recorders.gain_step: 10}
variants:
  As recorded: {method: unsynchronised}
  Synchronised: {method: fullrank}
