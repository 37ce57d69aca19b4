# Talkers take turns, and the method is not told how many there are.
experiment:
  name: conversations
  title: Conversations, with the number of talkers withheld
  present: studies.conversations
  score: image_sdr
method: fullrank
withhold_count: true
metrics: [bss_eval, diarisation]
sample_rate: 8000
duration: 20.0
combinations: 6
listen: 0
room: {rt60: random, distance: random, size: random}
array: {microphones: 4, spacing: 0.08}
talkers: {angles: random, levels: random, overlap: 0.2}
noise: {kind: diffuse, snr: 25}
grid:
  talkers.count: [2, 3, 4, 5]
