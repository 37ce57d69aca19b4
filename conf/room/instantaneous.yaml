# Gains without delays.
room:
  model: instantaneous
  gains: null # a row per microphone and a column per talker; by default drawn for each combination
unused: [array.shape, array.spacing, array.positions, talkers.angles, talkers.sway, talkers.walk]
