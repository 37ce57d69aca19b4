format_version: 2
experiment:
  name: wdo
  title: W-disjoint orthogonality of speech
  compute: studies.wdo:compute
  example: null
  present: studies.wdo
  score: sir_improvement
source: wdo
declaration:
  settings:
    experiment.name: wdo
    experiment.title: W-disjoint orthogonality of speech
    experiment.compute: studies.wdo:compute
    experiment.present: studies.wdo
    room: anechoic
    method: null
    listen: 1
    sample_rate: 16000
    combinations: 16
    +window: 0.064
    +windows:
    - 0.008
    - 0.016
    - 0.032
    - 0.128
    - 0.256
    +thresholds:
    - 0
    - 5
    - 10
    - 15
    - 20
    - 30
  grid:
    talkers.count:
    - 2
    - 3
    - 4
    - 5
    - 6
    - 7
    - 8
  cases: {}
  variants: {}
  example: {}
overrides: {}
config_dir: null
functions: {}
places: {}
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
    model: anechoic
    attenuations: null
    delays: null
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
audio:
- labels:
    talkers.count: 2
    combination: 0
  mixture: audio/scene_1_original_0.ogg
  references:
  - audio/scene_1_original_1.ogg
  - audio/scene_1_original_2.ogg
  outputs:
    wdo:
    - audio/scene_1_system_1_0.ogg
    - audio/scene_1_system_1_1.ogg
versions:
  python: 3.11.7
  bss: 0.4.0
  numpy: 2.4.6
  scipy: 1.17.1
  numba: 0.68.1
  pyroomacoustics: 0.11.0
  scikit-learn: 1.9.1
  av: 18.1.1
  soundfile: 0.14.0
  soxr: 1.2.0
  omegaconf: 2.3.1
  pandas: 3.1.2
  matplotlib: 3.11.2
  pesq: 0.0.4
  pystoi: 0.4.1
  sofar: 1.3.0
  netCDF4: 1.7.6
