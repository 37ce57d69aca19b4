format_version: 1
experiment:
  name: ablation
  title: The default method, one stage at a time
  compute: trials.trial:compute
  example: null
  present: presentation.comparison
  score: image_sdr
source: ablation
config_dir: null
overrides:
  combinations:
  - 2
  duration:
  - 2
  room.rt60:
  - 0.2
  case:
  - 4 talkers, 3 mics, 60 cm
axes:
  case:
  - 4 talkers, 3 mics, 60 cm
  room.rt60:
  - 0.2
  combinations:
  - 2
  duration:
  - 2
  variant:
  - All stages
  - No noise class
  - No direct paths
  - No splits
  - No tied bins
  - No reverberation model
  - Whitened 2007 method
conditions:
- case
baseline: All stages
settings:
  sample_rate: 8000
  duration: 2.0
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
  metrics:
  - sir_improvement
  - bss_eval
  - si_sdr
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
  All stages:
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
  No noise class:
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
    aligner: null
  No direct paths:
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
    aligner: null
  No splits:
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
    aligner: null
  No tied bins:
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
    aligner: null
  No reverberation model:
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
    aligner: null
  Whitened 2007 method:
    method:
      name: sawada2007
      target: sawada2007
      parameters:
        classifier: whitened
        window: 0.128
        hop: 0.032
        iterations: 50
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
