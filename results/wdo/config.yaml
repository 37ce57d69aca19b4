format_version: 1
experiment:
  name: wdo
  title: W-disjoint orthogonality of speech
  compute: studies.wdo:compute
  example: null
  present: studies.wdo
  score: sir_improvement
source: wdo
config_dir: null
overrides: {}
axes:
  talkers.count:
  - 2
  - 3
  - 4
  - 5
  - 6
  - 7
  - 8
conditions:
- talkers.count
baseline: ''
settings:
  sample_rate: 16000
  duration: 6.0
  seed: 0
  reference: 0
  talkers:
    count: 2
    angles: null
    levels: 0
    overlap: null
  array:
    shape: circle
    microphones: 3
    spacing: 0.04
    positions: null
  noise:
    snr: null
    kind: white
  metrics:
  - sir_improvement
  - bss_eval
  - si_sdr
  room:
    model: anechoic
    attenuations: null
    delays: null
  corpus:
    path: null
  window: 0.064
  windows:
  - 0.008
  - 0.016
  - 0.032
  - 0.128
  - 0.256
  thresholds:
  - 0
  - 5
  - 10
  - 15
  - 20
  - 30
  method: null
  aligner: null
systems: {}
metrics: {}
audio: []
versions:
  python: 3.11.7
  bss: 0.1.0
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
