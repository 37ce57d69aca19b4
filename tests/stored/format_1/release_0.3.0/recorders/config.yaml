format_version: 1
experiment:
  name: recorders
  title: A recorder's faults, with and without synchronising
  compute: trials.trial:compute
  example: null
  present: studies.recorders
  score: image_sdr
source: recorders
config_dir: null
overrides:
  combinations:
  - 1
  duration:
  - 6
  case:
  - No fault
  - 20 ppm
axes:
  case:
  - No fault
  - 20 ppm
  combinations:
  - 1
  duration:
  - 6
  variant:
  - As recorded
  - Synchronised
conditions:
- case
baseline: As recorded
settings:
  sample_rate: 8000
  duration: 6.0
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
  metrics:
  - bss_eval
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
  corpus:
    path: null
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
  As recorded:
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
  Synchronised:
    method:
      name: synchronised
      target: bss.experiments.trials.synchronised:synchronised
      parameters:
        then: fullrank
    aligner: null
metrics: {}
audio: []
versions:
  python: 3.11.7
  bss: 0.3.0
  numpy: 2.4.6
  scipy: 1.17.1
  numba: 0.68.1
  pyroomacoustics: 0.11.0
  scikit-learn: 1.9.1
  av: 18.1.1
  soxr: 1.2.0
  hydra-core: 1.3.8
  pandas: 3.1.2
  matplotlib: 3.11.2
