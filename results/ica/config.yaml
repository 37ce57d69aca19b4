format_version: 2
experiment:
  name: ica
  title: ICA on instantaneous mixtures
  compute: trials.trial:compute
  example: studies.ica:samples
  present: studies.ica
  score: sir_improvement
source: ica
declaration:
  settings:
    experiment.name: ica
    experiment.title: ICA on instantaneous mixtures
    experiment.example: studies.ica:samples
    experiment.present: studies.ica
    room: instantaneous
    method: ica
    combinations: 16
    listen: 1
  grid: {}
  cases:
    Two talkers and microphones:
      talkers.count: 2
      array.microphones: 2
    Three talkers and microphones:
      talkers.count: 3
      array.microphones: 3
  variants: {}
  example:
    talkers.count: 2
    array.microphones: 2
    room.gains:
    - - 1
      - 0.6
    - - 0.4
      - 1
    combinations: 1
    reference: 0
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- case
baseline: ica
settings:
  sample_rate: 8000
  duration: 6.0
  seed: 0
  reference: 0
  talkers:
    count: 2
    levels: 0
    overlap: null
  array:
    microphones: 2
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
    model: instantaneous
    gains: null
  method:
    name: ica
    target: ica
    parameters:
      iterations: 200
  aligner: null
systems:
  ica:
    parts:
    - ica
    details: {}
    plugins:
      method:
        name: ica
        target: ica
        parameters:
          iterations: 200
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
metrics: {}
audio:
- labels:
    case: Two talkers and microphones
    combination: 0
  mixture: audio/scene_1_original_0.ogg
  references:
  - audio/scene_1_original_1.ogg
  - audio/scene_1_original_2.ogg
  outputs:
    ica:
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
