format_version: 1
experiment:
  name: smswsj
  title: The set-up of SMS-WSJ, on other speech
  compute: studies.smswsj:compute
  example: null
  present: studies.smswsj
  score: source_sdr
source: smswsj
config_dir: null
overrides:
  combinations:
  - 2
  duration:
  - 3
  case:
  - Three microphones
  room.rt60:
  - 0.2
axes:
  case:
  - Three microphones
  combinations:
  - 2
  duration:
  - 3
  room.rt60:
  - 0.2
  variant:
  - Gaussian IVA
  - fullrank
conditions:
- case
baseline: fullrank
settings:
  sample_rate: 8000
  duration: 3.0
  seed: 0
  reference: 0
  talkers:
    count: 2
    angles: random
    levels: interval(-2.5,2.5)
    overlap: null
    sway: 0
    walk: 0
  array:
    shape: circle
    microphones: 3
    spacing: 0.1732
    positions: null
  noise:
    snr: interval(20,30)
    kind: white
  recorders:
    offset: 0.0
    drift: 0.0
    gain_step: 0.0
  metrics:
  - pesq
  - estoi
  room:
    model: shoebox
    rt60: 0.2
    distance: interval(1,2)
    size:
    - 8
    - 6
    - 3
    centre:
    - 4
    - 3
    - 1.5
  corpus:
    path: null
  method:
    name: auxiva
    target: auxiva
    parameters:
      window: 0.256
      hop: 0.032
      iterations: 50
  aligner: null
  metric pesq:
    name: pesq
    target: pesq
    parameters:
      wideband: false
  metric estoi:
    name: estoi
    target: estoi
    parameters: {}
systems:
  Gaussian IVA:
    method:
      name: auxiva
      target: auxiva
      parameters:
        window: 0.256
        hop: 0.032
        iterations: 50
    aligner: null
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
metrics:
  pesq:
    lower_is_better: false
  estoi:
    lower_is_better: false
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
