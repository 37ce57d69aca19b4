format_version: 2
experiment:
  name: conversations
  title: Conversations, with the number of talkers withheld
  compute: trials.trial:compute
  example: null
  present: studies.conversations
  score: image_sdr
source: conversations
declaration:
  settings:
    experiment.name: conversations
    experiment.title: Conversations, with the number of talkers withheld
    experiment.present: studies.conversations
    experiment.score: image_sdr
    method: fullrank
    withhold_count: true
    metrics:
    - bss_eval
    - diarisation
    sample_rate: 8000
    duration: 20.0
    combinations: 6
    listen: 0
    room.rt60: random
    room.distance: random
    room.size: random
    array.microphones: 4
    array.spacing: 0.08
    talkers.angles: random
    talkers.levels: random
    talkers.overlap: 0.2
    noise.kind: diffuse
    noise.snr: 25
  grid:
    talkers.count:
    - 2
    - 3
    - 4
    - 5
  cases: {}
  variants: {}
  example: {}
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- talkers.count
baseline: fullrank
settings:
  sample_rate: 8000
  duration: 20.0
  seed: 0
  reference: 0
  talkers:
    count: 2
    angles: random
    levels: random
    overlap: 0.2
    sway: 0
    walk: 0
  array:
    shape: circle
    microphones: 4
    spacing: 0.08
    positions: null
  noise:
    snr: 25
    kind: diffuse
  recorders:
    offset: 0.0
    drift: 0.0
    gain_step: 0.0
  withhold_count: true
  start: 0
  metrics:
  - bss_eval
  - diarisation
  corpus:
    path: null
  room:
    model: shoebox
    rt60: random
    distance: random
    size: random
    centre:
    - 2.3
    - 1.7
    - 1.2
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
  aligner: null
systems:
  fullrank:
    parts:
    - fullrank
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
