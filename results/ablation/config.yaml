format_version: 2
experiment:
  name: ablation
  title: The default method, one stage at a time
  compute: trials.trial:compute
  example: null
  present: presentation.comparison
  score: image_sdr
source: ablation
declaration:
  settings:
    experiment.name: ablation
    experiment.title: The default method, one stage at a time
    experiment.score: image_sdr
    method: fullrank
    listen: 0
  grid:
    room.rt60:
    - 0.2
    - 0.38
  cases:
    4 talkers, 3 mics, 60 cm:
      room.distance: 0.6
    4 talkers, 3 mics, 120 cm:
      room.distance: 1.2
    4 talkers, 3 mics, 60 cm, 15 dB SNR:
      room.distance: 0.6
      noise.snr: 15
    2 talkers, 4 mics, 120 cm, 10 dB SNR:
      room.distance: 1.2
      noise.snr: 10
      talkers.count: 2
      array.microphones: 4
      array.spacing: 0.08
  variants:
    All stages: {}
    No noise class:
      method.noise: false
    No direct paths:
      method.delays: false
    No splits:
      method.splits: false
    No tied bins:
      method.rounds: 0
    No reverberation model:
      method.span: 1
    Whitened 2007 method:
      method: sawada2007
      classifier: whitened
  example: {}
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- case
- rt60
baseline: All stages
settings:
  sample_rate: 8000
  duration: 6.0
  seed: 0
  reference: 0
  talkers:
    count: 4
    angles: null
    levels: 0
    overlap: null
    sway: 0
    walk: 0
  array:
    shape: circle
    microphones: 3
    spacing: 0.04
    positions: null
  noise:
    snr: null
    kind: white
  recorders:
    offset: 0.0
    drift: 0.0
    gain_step: 0.0
  withhold_count: false
  start: 0
  metrics:
  - sir_improvement
  - bss_eval
  - si_sdr
  corpus:
    path: null
  room:
    model: shoebox
    rt60: 0.2
    distance: 0.6
    size:
    - 4.45
    - 3.55
    - 2.5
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
  All stages:
    parts:
    - All stages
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
  No noise class:
    parts:
    - No noise class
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
          noise: false
    oracle: false
    at_defaults: false
    reads_files: false
    code: null
  No direct paths:
    parts:
    - No direct paths
    details: {}
    plugins:
      method:
        name: fullrank
        target: fullrank
        parameters:
          delays: false
          splits: true
          rounds: 4
          span: 6
          iterations: 14
          noise: true
    oracle: false
    at_defaults: false
    reads_files: false
    code: null
  No splits:
    parts:
    - No splits
    details: {}
    plugins:
      method:
        name: fullrank
        target: fullrank
        parameters:
          delays: true
          splits: false
          rounds: 4
          span: 6
          iterations: 14
          noise: true
    oracle: false
    at_defaults: false
    reads_files: false
    code: null
  No tied bins:
    parts:
    - No tied bins
    details: {}
    plugins:
      method:
        name: fullrank
        target: fullrank
        parameters:
          delays: true
          splits: true
          rounds: 0
          span: 6
          iterations: 14
          noise: true
    oracle: false
    at_defaults: false
    reads_files: false
    code: null
  No reverberation model:
    parts:
    - No reverberation model
    details: {}
    plugins:
      method:
        name: fullrank
        target: fullrank
        parameters:
          delays: true
          splits: true
          rounds: 4
          span: 1
          iterations: 14
          noise: true
    oracle: false
    at_defaults: false
    reads_files: false
    code: null
  Whitened 2007 method:
    parts:
    - Whitened 2007 method
    details: {}
    plugins:
      method:
        name: sawada2007
        target: sawada2007
        parameters:
          classifier: whitened
          window: 0.128
          hop: 0.032
          iterations: 50
    oracle: false
    at_defaults: false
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
