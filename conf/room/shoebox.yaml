# A simulated room, its absorption calibrated to the reverberation time.
room:
  model: shoebox
  rt60: 0.27 # 0 for no reflections. Each of these four may be random.
  distance: 1.2 # from the array's centre to the talkers, or a list of one each
  size: [4.45, 3.55, 2.5]
  centre: [2.3, 1.7, 1.2] # of the array; the talkers stand at the same height
