format_version: 2
experiment:
  name: methods
  title: Separation methods in the paper's rooms
  compute: trials.trial:compute
  example: null
  present: presentation.comparison
  score: image_sdr
source: methods
declaration:
  settings:
    experiment.name: methods
    experiment.title: Separation methods in the paper's rooms
    experiment.score: image_sdr
    listen: 1
  grid:
    room.rt60:
    - 0.13
    - 0.2
    - 0.27
    - 0.32
    - 0.38
    - 0.45
    room.distance:
    - 0.6
    - 1.2
    method:
    - fullrank
    - sawada2007
    - fastmnmf2
    - ideal
  cases: {}
  variants: {}
  example: {}
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- rt60
- distance
baseline: fullrank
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
  sawada2007:
    parts:
    - sawada2007
    details: {}
    plugins:
      method:
        name: sawada2007
        target: sawada2007
        parameters:
          classifier: paper
          window: 0.128
          hop: 0.032
          iterations: 50
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  fastmnmf2:
    parts:
    - fastmnmf2
    details: {}
    plugins:
      method:
        name: fastmnmf2
        target: fastmnmf2
        parameters:
          window: 0.128
          hop: 0.032
          iterations: 100
          components: 8
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  ideal:
    parts:
    - ideal
    details: {}
    plugins:
      method:
        name: ideal
        target: bss.experiments.trials.oracle:ideal_mask
        parameters:
          window: 0.128
          hop: 0.032
    oracle: true
    at_defaults: true
    reads_files: false
    code: null
metrics: {}
audio:
- labels:
    rt60: 0.13
    distance: 0.6
    combination: 0
  mixture: audio/scene_1_original_0.ogg
  references:
  - audio/scene_1_original_1.ogg
  - audio/scene_1_original_2.ogg
  - audio/scene_1_original_3.ogg
  - audio/scene_1_original_4.ogg
  outputs:
    fullrank:
    - audio/scene_1_system_1_0.ogg
    - audio/scene_1_system_1_1.ogg
    - audio/scene_1_system_1_2.ogg
    - audio/scene_1_system_1_3.ogg
    sawada2007:
    - audio/scene_1_system_2_0.ogg
    - audio/scene_1_system_2_1.ogg
    - audio/scene_1_system_2_2.ogg
    - audio/scene_1_system_2_3.ogg
    fastmnmf2:
    - audio/scene_1_system_3_0.ogg
    - audio/scene_1_system_3_1.ogg
    - audio/scene_1_system_3_2.ogg
    - audio/scene_1_system_3_3.ogg
    ideal:
    - audio/scene_1_system_4_0.ogg
    - audio/scene_1_system_4_1.ogg
    - audio/scene_1_system_4_2.ogg
    - audio/scene_1_system_4_3.ogg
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
