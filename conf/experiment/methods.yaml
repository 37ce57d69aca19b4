# The default method beside the 2007 method, FastMNMF2 and the ideal mask, in the paper's rooms.
experiment:
  name: methods
  title: Separation methods in the paper's rooms
  score: image_sdr
listen: 1
grid:
  room.rt60: [0.13, 0.2, 0.27, 0.32, 0.38, 0.45]
  room.distance: [0.6, 1.2]
  method: [fullrank, sawada2007, fastmnmf2, ideal]
