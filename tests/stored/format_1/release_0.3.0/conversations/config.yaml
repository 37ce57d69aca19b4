format_version: 1
experiment:
  name: conversations
  title: Conversations, with the number of talkers withheld
  compute: studies.conversations:compute
  example: null
  present: studies.conversations
  score: image_sdr
source: conversations
config_dir: null
overrides:
  combinations:
  - 2
  duration:
  - 8
  talkers.count:
  - 2
  - 3
  room.rt60:
  - 0.2
axes:
  talkers.count:
  - 2
  - 3
  combinations:
  - 2
  duration:
  - 8
  room.rt60:
  - 0.2
conditions:
- talkers.count
baseline: fullrank
settings:
  sample_rate: 8000
  duration: 8.0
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
  metrics:
  - sir_improvement
  - bss_eval
  - si_sdr
  room:
    model: shoebox
    rt60: 0.2
    distance: random
    size: random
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
  fullrank:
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
