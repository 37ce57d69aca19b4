format_version: 1
experiment:
  name: methods
  title: Separation methods in the paper's rooms
  compute: trials.trial:compute
  example: null
  present: presentation.comparison
  score: image_sdr
overrides:
  combinations:
  - 2
  duration:
  - 0.5
  sample_rate:
  - 4000
  room.rt60:
  - 0.13
  room.distance:
  - 0.6
  method:
  - fullrank
  - ideal
axes:
  room.rt60:
  - 0.13
  room.distance:
  - 0.6
  combinations:
  - 2
  duration:
  - 0.5
  sample_rate:
  - 4000
  method:
  - fullrank
  - ideal
conditions: []
baseline: null
settings:
  sample_rate: 4000
  duration: 0.5
  seed: 0
  reference: 0
  talkers:
    count: 4
    angles: null
  array:
    shape: circle
    microphones: 3
    spacing: 0.04
  noise:
    snr: null
  method:
    name: fullrank
    target: fullrank
    parameters:
      delays: true
      rounds: 4
      span: 6
      iterations: 12
      noise: true
  aligner: null
  metrics:
  - sir_improvement
  - bss_eval
  - si_sdr
  room:
    model: shoebox
    rt60: 0.13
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
systems:
  fullrank:
    method:
      name: fullrank
      target: fullrank
      parameters:
        delays: true
        rounds: 4
        span: 6
        iterations: 12
        noise: true
    aligner: null
  ideal:
    method:
      name: ideal
      target: bss.experiments.trials.oracle:ideal_mask
      parameters:
        window: 0.128
        hop: 0.032
    aligner: null
audio: []
versions:
  python: 3.11.7
  bss: 0.1.0
  numpy: 2.4.6
  scipy: 1.17.1
  numba: 0.68.1
  pyroomacoustics: 0.11.0
  scikit-learn: 1.9.1
  soundfile: 0.14.0
  soxr: 1.2.0
  hydra-core: 1.3.8
  pandas: 3.1.2
  matplotlib: 3.11.2
