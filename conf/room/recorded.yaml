# Recorded mixtures with their references, such as mix.wav and image_1.wav, image_2.wav, ...
room:
  model: recorded
  path: null
  pattern: null # sisec, whamr, sms-wsj or your own; by default "{name}/mix*;{name}/image*"
  channels: null # by default all
sample_rate: null # the files' own
duration: null # the whole recording
reference: null # that of an exported scene, or else 0
combinations: null # every recording
unused: [array, talkers, corpus]
