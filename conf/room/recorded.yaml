# @package _global_
# Recorded mixtures: folders that hold mix.wav and image_1.wav, image_2.wav, ...
room:
  model: recorded
  path: null
  channels: null # by default all
  unused: [array, talkers, corpus]
sample_rate: 16000
duration: null # the whole recording
combinations: 10000 # every recording
