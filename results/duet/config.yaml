format_version: 1
experiment:
  name: duet
  title: DUET on artificial, anechoic and echoic mixtures
  compute: studies.duet:compute
  example: null
  present: studies.duet
  score: sir_improvement
source: duet
config_dir: null
overrides: {}
axes:
  case:
  - Six artificial sources
  - Five artificial sources
  - Three talkers in an anechoic room
  - Five talkers in an anechoic room
  - Three talkers in a 500 ms room
conditions:
- case
baseline: duet
settings:
  sample_rate: 16000
  duration: 6.0
  seed: 0
  reference: 0
  talkers:
    count: 6
    angles: null
    levels: 0
    overlap: null
  array:
    shape: circle
    microphones: 2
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
    attenuations:
    - 1
    - 1
    - 1.5
    - 0.6667
    - 1.5
    - 0.6667
    delays:
    - -2
    - 2
    - -1
    - -1
    - 1
    - 1
  corpus:
    path: null
  method:
    name: duet
    target: duet
    parameters:
      weakest_peak: 0.03
      window: 0.064
      hop: 0.032
  aligner: null
systems:
  duet:
    method:
      name: duet
      target: duet
      parameters:
        weakest_peak: 0.03
        window: 0.064
        hop: 0.032
    aligner: null
  duet (weakest_peak=0):
    method:
      name: duet
      target: duet
      parameters:
        weakest_peak: 0.0
        window: 0.064
        hop: 0.032
    aligner: null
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
