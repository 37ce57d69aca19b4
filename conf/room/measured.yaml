# Measured impulse responses: a folder with one multichannel file per position.
room:
  model: measured
  path: null
  channels: null # such as [0, 2, 4]; by default all
  positions: null # one file per talker, counted from 0; by default drawn for each combination
unused: [array, talkers.angles, talkers.sway, talkers.walk]
