format_version: 2
experiment:
  name: duet
  title: DUET on artificial, anechoic and echoic mixtures
  compute: studies.duet:compute
  example: null
  present: studies.duet
  score: sir_improvement
source: duet
declaration:
  settings:
    experiment.name: duet
    experiment.title: DUET on artificial, anechoic and echoic mixtures
    experiment.compute: studies.duet:compute
    experiment.present: studies.duet
    method: duet
    listen: 5
    sample_rate: 16000
    combinations: 10
    array.microphones: 2
  grid: {}
  cases:
    Six artificial sources:
      room: anechoic
      talkers.count: 6
      room.attenuations:
      - 1
      - 1
      - 1.5
      - 0.6667
      - 1.5
      - 0.6667
      room.delays:
      - -2
      - 2
      - -1
      - -1
      - 1
      - 1
    Five artificial sources:
      room: anechoic
      talkers.count: 5
      room.attenuations:
      - 1.1
      - 0.9
      - 1
      - 1.1
      - 0.9
      room.delays:
      - -2
      - -2
      - 0
      - 2
      - 2
    Three talkers in an anechoic room:
      room.rt60: 0
      talkers.count: 3
      talkers.angles:
      - 0
      - 90
      - 180
    Five talkers in an anechoic room:
      room.rt60: 0
      talkers.count: 5
      talkers.angles:
      - 0
      - 60
      - 90
      - 120
      - 180
    Three talkers in a 500 ms room:
      room.rt60: 0.5
      talkers.count: 3
      talkers.angles:
      - 0
      - 90
      - 180
      method.weakest_peak: 0
  variants: {}
  example: {}
overrides: {}
config_dir: null
functions: {}
places: {}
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
    parts:
    - duet
    details: {}
    plugins:
      method:
        name: duet
        target: duet
        parameters:
          weakest_peak: 0.03
          window: 0.064
          hop: 0.032
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  duet (weakest_peak=0):
    parts:
    - duet
    details:
      method.weakest_peak: weakest_peak=0
    plugins:
      method:
        name: duet
        target: duet
        parameters:
          weakest_peak: 0.0
          window: 0.064
          hop: 0.032
    oracle: false
    at_defaults: false
    reads_files: false
    code: null
metrics: {}
audio:
- labels:
    case: Six artificial sources
    combination: 0
  mixture: audio/scene_1_original_0.ogg
  references:
  - audio/scene_1_original_1.ogg
  - audio/scene_1_original_2.ogg
  - audio/scene_1_original_3.ogg
  - audio/scene_1_original_4.ogg
  - audio/scene_1_original_5.ogg
  - audio/scene_1_original_6.ogg
  outputs:
    duet:
    - audio/scene_1_system_1_0.ogg
    - audio/scene_1_system_1_1.ogg
    - audio/scene_1_system_1_2.ogg
    - audio/scene_1_system_1_3.ogg
    - audio/scene_1_system_1_4.ogg
    - audio/scene_1_system_1_5.ogg
- labels:
    case: Five artificial sources
    combination: 0
  mixture: audio/scene_2_original_0.ogg
  references:
  - audio/scene_2_original_1.ogg
  - audio/scene_2_original_2.ogg
  - audio/scene_2_original_3.ogg
  - audio/scene_2_original_4.ogg
  - audio/scene_2_original_5.ogg
  outputs:
    duet:
    - audio/scene_2_system_1_0.ogg
    - audio/scene_2_system_1_1.ogg
    - audio/scene_2_system_1_2.ogg
    - audio/scene_2_system_1_3.ogg
    - audio/scene_2_system_1_4.ogg
- labels:
    case: Three talkers in an anechoic room
    rt60: 0.0
    distance: 1.2
    combination: 0
  mixture: audio/scene_3_original_0.ogg
  references:
  - audio/scene_3_original_1.ogg
  - audio/scene_3_original_2.ogg
  - audio/scene_3_original_3.ogg
  outputs:
    duet:
    - audio/scene_3_system_1_0.ogg
    - audio/scene_3_system_1_1.ogg
    - audio/scene_3_system_1_2.ogg
- labels:
    case: Five talkers in an anechoic room
    rt60: 0.0
    distance: 1.2
    combination: 0
  mixture: audio/scene_4_original_0.ogg
  references:
  - audio/scene_4_original_1.ogg
  - audio/scene_4_original_2.ogg
  - audio/scene_4_original_3.ogg
  - audio/scene_4_original_4.ogg
  - audio/scene_4_original_5.ogg
  outputs:
    duet:
    - audio/scene_4_system_1_0.ogg
    - audio/scene_4_system_1_1.ogg
    - audio/scene_4_system_1_2.ogg
    - audio/scene_4_system_1_3.ogg
    - audio/scene_4_system_1_4.ogg
- labels:
    case: Three talkers in a 500 ms room
    rt60: 0.5
    distance: 1.2
    combination: 0
  mixture: audio/scene_5_original_0.ogg
  references:
  - audio/scene_5_original_1.ogg
  - audio/scene_5_original_2.ogg
  - audio/scene_5_original_3.ogg
  outputs:
    duet (weakest_peak=0):
    - audio/scene_5_system_1_0.ogg
    - audio/scene_5_system_1_1.ogg
    - audio/scene_5_system_1_2.ogg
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
