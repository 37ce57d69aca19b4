format_version: 1
experiment:
  name: regimes
  title: Which method suits which problem
  compute: trials.trial:compute
  example: studies.regimes:beam_patterns
  present: studies.regimes
  score: image_sdr
overrides:
  combinations:
  - 1
  duration:
  - 1
  sample_rate:
  - 4000
  room.rt60:
  - 0
  method:
  - mvdr
  - ica
axes:
  case:
  - 'Over-determined: 4 mics, 2 talkers'
  - 'Determined: 3 mics, 3 talkers'
  - 'Under-determined: 2 mics, 3 talkers'
  room.rt60:
  - 0
  combinations:
  - 1
  duration:
  - 1
  sample_rate:
  - 4000
  method:
  - mvdr
  - ica
  method.weakest_peak:
  - 0
conditions:
- case
baseline: null
settings:
  sample_rate: 4000
  duration: 1.0
  seed: 0
  reference: 0
  talkers:
    count: 2
    angles: null
  array:
    shape: line
    microphones: 4
    spacing: 0.05
  noise:
    snr: 40
  method:
    name: mvdr
    target: mvdr
    parameters:
      loading: 0.03
      window: 0.128
      hop: 0.032
  aligner: null
  metrics:
  - sir_improvement
  - bss_eval
  - si_sdr
  room:
    model: shoebox
    rt60: 0.0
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
systems:
  mvdr:
    method:
      name: mvdr
      target: mvdr
      parameters:
        loading: 0.03
        window: 0.128
        hop: 0.032
    aligner: null
  ica:
    method:
      name: ica
      target: ica
      parameters:
        iterations: 200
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
