# Measured impulse responses in a SOFA file.
room:
  model: sofa
  path: null
  channels: null # by default all
unused: [array, talkers.sway, talkers.walk]
