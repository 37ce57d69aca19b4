# Section 5 of Sawada, Araki and Makino (2007): four aligners in twelve rooms.
experiment:
  name: paper
  title: Permutation alignment for four talkers and three microphones
  example: studies.paper_example:compute
  present: studies.paper
grid:
  room.rt60: [0.13, 0.2, 0.27, 0.32, 0.38, 0.45]
  room.distance: [0.6, 1.2]
  aligner: [tdoa, envelope, posterior, optimal]
# Section 4, and Figures 2 to 4: the first scene of the grid, changed like this.
example:
  room.rt60: 0.13
  room.distance: 0.6
  talkers.count: 3
  talkers.angles: null
  array.microphones: 2
  room.positions: null
  room.gains: null
  room.attenuations: null
  room.delays: null
  reference: 0
  method: sawada2007
  aligner: posterior
