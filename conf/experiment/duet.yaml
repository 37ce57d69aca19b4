# DUET's classic examples. The slides give neither the six sources' parameters nor the rooms.
experiment:
  name: duet
  title: DUET on artificial, anechoic and echoic mixtures
  compute: studies.duet:compute
  present: studies.duet
method: duet
listen: 5
sample_rate: 16000
combinations: 10
array:
  microphones: 2
cases:
  Six artificial sources:
    room: anechoic
    talkers.count: 6
    room.attenuations: [1, 1, 1.5, 0.6667, 1.5, 0.6667]
    room.delays: [-2, 2, -1, -1, 1, 1]
  Five artificial sources: # of S. Rickard, "The DUET blind source separation algorithm", 2007
    room: anechoic
    talkers.count: 5
    room.attenuations: [1.1, 0.9, 1, 1.1, 0.9]
    room.delays: [-2, -2, 0, 2, 2]
  Three talkers in an anechoic room:
    room.rt60: 0
    talkers.count: 3
    talkers.angles: [0, 90, 180]
  Five talkers in an anechoic room:
    room.rt60: 0
    talkers.count: 5
    talkers.angles: [0, 60, 90, 120, 180]
  Three talkers in a 500 ms room:
    room.rt60: 0.5
    talkers.count: 3
    talkers.angles: [0, 90, 180]
    method.weakest_peak: 0 # take three peaks, however faint
