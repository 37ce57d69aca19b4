format_version: 2
experiment:
  name: recorders
  title: A recorder's faults, with and without synchronising
  compute: trials.trial:compute
  example: null
  present: studies.recorders
  score: image_sdr
source: recorders
declaration:
  settings:
    experiment.name: recorders
    experiment.title: A recorder's faults, with and without synchronising
    experiment.present: studies.recorders
    experiment.score: image_sdr
    duration: 12.0
    combinations: 6
    listen: 0
    metrics:
    - bss_eval
    room.rt60: 0.3
    array.microphones: 3
    array.spacing: 0.3
    talkers.count: 3
    talkers.angles: random
    talkers.overlap: 0.2
    noise.snr: 30
  grid: {}
  cases:
    No fault: {}
    5 ms late:
      recorders.offset: 0.005
    50 ms late:
      recorders.offset: 0.05
    0.5 s late:
      recorders.offset: 0.5
    5 ppm:
      recorders.drift: 5
    20 ppm:
      recorders.drift: 20
    100 ppm:
      recorders.drift: 100
    1 dB step:
      recorders.gain_step: 1
    3 dB step:
      recorders.gain_step: 3
    10 dB step:
      recorders.gain_step: 10
  variants:
    As recorded:
      method: unsynchronised
    Synchronised:
      method: fullrank
  example: {}
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- case
baseline: As recorded
settings:
  sample_rate: 8000
  duration: 12.0
  seed: 0
  reference: 0
  talkers:
    count: 3
    angles: random
    levels: 0
    overlap: 0.2
    sway: 0
    walk: 0
  array:
    shape: circle
    microphones: 3
    spacing: 0.3
    positions: null
  noise:
    snr: 30
    kind: white
  recorders:
    offset: 0.0
    drift: 0.0
    gain_step: 0.0
  withhold_count: false
  start: 0
  metrics:
  - bss_eval
  corpus:
    path: null
  room:
    model: shoebox
    rt60: 0.3
    distance: 1.2
    size:
    - 4.45
    - 3.55
    - 2.5
    centre:
    - 2.3
    - 1.7
    - 1.2
  method:
    name: unsynchronised
    target: bss.experiments.trials.synchronised:unsynchronised
    parameters:
      then: fullrank
  aligner: null
systems:
  As recorded:
    parts:
    - As recorded
    details: {}
    plugins:
      method:
        name: unsynchronised
        target: bss.experiments.trials.synchronised:unsynchronised
        parameters:
          then: fullrank
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  Synchronised:
    parts:
    - Synchronised
    details: {}
    plugins:
      method:
        name: fullrank
        target: fullrank
        parameters:
          delays: true
          splits: true
          rounds: 4
          span: 6
          iterations: 14
          noise: true
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
metrics: {}
audio: []
versions:
  python: 3.15.1
  bss: 0.5.0
  numpy: 2.5.5
  scipy: 1.18.1
  numba: 0.68.1
  pyroomacoustics: 0.11.1
  scikit-learn: 1.10.0
  av: 19.2.0
  soundfile: 0.14.0
  soxr: 1.2.0
  omegaconf: 2.3.1
  pandas: 3.1.2
  matplotlib: 3.11.2
  pesq: 0.0.4
  pystoi: 0.4.1
  sofar: 1.2.3
  netCDF4: 1.7.6
