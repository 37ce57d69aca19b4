format_version: 2
experiment:
  name: smswsj
  title: The set-up of SMS-WSJ, on other speech
  compute: trials.trial:compute
  example: null
  present: studies.smswsj
  score: source_sdr
source: smswsj
declaration:
  settings:
    experiment.name: smswsj
    experiment.title: The set-up of SMS-WSJ, on other speech
    experiment.present: studies.smswsj
    experiment.score: source_sdr
    combinations: 12
    listen: 0
    metrics:
    - source_sdr
    - pesq
    - estoi
    room.size:
    - 8
    - 6
    - 3
    room.centre:
    - 4
    - 3
    - 1.5
    room.rt60: interval(0.2,0.5)
    room.distance: interval(1,2)
    talkers.count: 2
    talkers.angles: random
    talkers.levels: interval(-2.5,2.5)
    noise.snr: interval(20,30)
  grid: {}
  cases:
    Six microphones:
      array.microphones: 6
      array.spacing: 0.1
    Three microphones:
      array.microphones: 3
      array.spacing: 0.1732
  variants:
    Gaussian IVA:
      method: auxiva
      method.window: 0.256
    fullrank:
      method: fullrank
  example: {}
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- case
baseline: fullrank
settings:
  sample_rate: 8000
  duration: 6.0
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
    microphones: 6
    spacing: 0.1
    positions: null
  noise:
    snr: interval(20,30)
    kind: white
  recorders:
    offset: 0.0
    drift: 0.0
    gain_step: 0.0
  withhold_count: false
  start: 0
  metrics:
  - source_sdr
  - pesq
  - estoi
  corpus:
    path: null
  room:
    model: shoebox
    rt60: interval(0.2,0.5)
    distance: interval(1,2)
    size:
    - 8
    - 6
    - 3
    centre:
    - 4
    - 3
    - 1.5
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
    parts:
    - Gaussian IVA
    details: {}
    plugins:
      method:
        name: auxiva
        target: auxiva
        parameters:
          window: 0.256
          hop: 0.032
          iterations: 50
    oracle: false
    at_defaults: false
    reads_files: false
    code: null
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
metrics:
  pesq:
    lower_is_better: false
  estoi:
    lower_is_better: false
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
