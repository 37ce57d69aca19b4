# Every setting of `bss sweep`. Units are seconds, hertz, metres, degrees and decibels.
# The room is chosen as room=NAME, by default shoebox, and the experiment as experiment=NAME.

# The scene
sample_rate: 8000
duration: 6.0
combinations: 8 # of talkers; the same ones are heard in every condition
reuse_talkers: true # if false, nobody is in two combinations, and null takes as many as there are
seed: 0 # of the talkers, of all else that is drawn, and of the methods
reference: 0 # the microphone at which sources are separated and scored
talkers:
  count: 4
  angles: null # one azimuth each; by default 70, 150, 245 and 315, or spread evenly; or random
  levels: 0 # one each, or random
  overlap: null # take turns, with two at once for this share of the time; null for all at once
  sway: 0 # the length of the line along which they sway
  walk: 0 # the distance that they walk round the array, such as [1.2, 0, 0, 0]
array:
  shape: circle # or line
  microphones: 3
  spacing: 0.04 # between neighbours
  positions: null # or any array, as [[x, y, z], ...] about its centre
noise:
  snr: null # null for no noise
  kind: white # or diffuse, babble or point
recorders: # faults of the last microphone
  offset: 0.0 # its sound comes so much later
  drift: 0.0 # its clock runs fast by so many parts per million
  gain_step: 0.0 # halfway through
scene: null # your own source of scenes, in place of the room

# What separates it: a name from `bss list`, file.py:function or package.module:function.
# Set their parameters as method.NAME=VALUE and aligner.NAME=VALUE.
method: sawada2007
aligner: null # for methods that take one; null leaves them their own
classifier: null # likewise: paper, whitened or your own
withhold_count: false # whether the talkers must be counted; oracles are told
start: 0 # added to the methods' seed alone, so start=0,1,2 repeats each scene from three starts

# The scores: sir_improvement, bss_eval, source_sdr, si_sdr, diarisation, stoi, estoi, pesq, or yours
metrics: [sir_improvement, bss_eval, si_sdr]

# The run. None of these changes a score.
output: null # by default, a folder under results/
overwrite: false # whether results with other settings in that folder may be replaced
resume: false # whether rows of your own code are reused; only if nothing that it reads has changed
workers: null # processes; by default, one per core
listen: 2 # how many scenes keep their audio, for `bss report`
baseline: null # of the paired differences; by default Posterior, or else the first system

# What an experiment declares: see docs/study.md
experiment:
  name: null
  title: null
  compute: trials.trial:compute
  example: null
  present: presentation.comparison
  score: sir_improvement # the column that figures and paired differences show
