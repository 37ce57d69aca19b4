# Every method that applies, with more, as many and fewer microphones than talkers.
experiment:
  name: regimes
  title: Which method suits which problem
  example: studies.regimes:beam_patterns
  present: studies.regimes
  score: image_sdr
combinations: 4
array:
  shape: line
  spacing: 0.05
noise:
  snr: 40
cases:
  "Over-determined: 4 mics, 2 talkers": {array.microphones: 4, talkers.count: 2}
  "Determined: 3 mics, 3 talkers": {array.microphones: 3, talkers.count: 3}
  "Under-determined: 2 mics, 3 talkers": {array.microphones: 2, talkers.count: 3}
grid:
  room.rt60: [0, 0.13, 0.27, 0.45]
  method:
    [fullrank, sawada2007, duet, fastmnmf2, fdica, auxiva, ilrma, ica, mvdr, delay_and_sum, ideal]
  method.weakest_peak: 0 # DUET takes a peak per talker, however faint
# The beam patterns are those of the grid's first scene.
example:
  method: mvdr
