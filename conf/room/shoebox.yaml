# A simulated room, its absorption calibrated to the reverberation time.
model: shoebox
rt60: 0.27 # 0 for no reflections
distance: 1.2 # from the array's centre to each talker
size: [4.45, 3.55, 2.5]
centre: [2.3, 1.7, 1.2] # of the array; the talkers stand at the same height
