# ICA on mixtures without delays, and the picture of why it works.
experiment:
  name: ica
  title: ICA on instantaneous mixtures
  example: studies.ica:samples
  present: studies.ica
room: instantaneous
method: ica
combinations: 16
listen: 1
cases:
  Two talkers and microphones: {talkers.count: 2, array.microphones: 2}
  Three talkers and microphones: {talkers.count: 3, array.microphones: 3}
# The figure shows two talkers, mixed by this matrix.
example:
  talkers.count: 2
  array.microphones: 2
  room.gains: [[1, 0.6], [0.4, 1]]
  combinations: 1
  reference: 0
