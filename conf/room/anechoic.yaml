# Plane waves at the array; or two channels, from an attenuation and a delay per talker.
room:
  model: anechoic
  attenuations: null # of the second channel against the first
  delays: null # in samples, which may be fractional
unused: [talkers.sway, talkers.walk]
