format_version: 2
experiment:
  name: regimes
  title: Which method suits which problem
  compute: trials.trial:compute
  example: studies.regimes:beam_patterns
  present: studies.regimes
  score: image_sdr
source: regimes
declaration:
  settings:
    experiment.name: regimes
    experiment.title: Which method suits which problem
    experiment.example: studies.regimes:beam_patterns
    experiment.present: studies.regimes
    experiment.score: image_sdr
    combinations: 4
    array.shape: line
    array.spacing: 0.05
    noise.snr: 40
  grid:
    room.rt60:
    - 0
    - 0.13
    - 0.27
    - 0.45
    method:
    - fullrank
    - sawada2007
    - duet
    - fastmnmf2
    - fdica
    - auxiva
    - ilrma
    - ica
    - mvdr
    - delay_and_sum
    - ideal
    method.weakest_peak: 0
  cases:
    'Over-determined: 4 mics, 2 talkers':
      array.microphones: 4
      talkers.count: 2
    'Determined: 3 mics, 3 talkers':
      array.microphones: 3
      talkers.count: 3
    'Under-determined: 2 mics, 3 talkers':
      array.microphones: 2
      talkers.count: 3
  variants: {}
  example:
    method: mvdr
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- case
- rt60
baseline: fullrank
settings:
  sample_rate: 8000
  duration: 6.0
  seed: 0
  reference: 0
  talkers:
    count: 2
    angles: null
    levels: 0
    overlap: null
    sway: 0
    walk: 0
  array:
    shape: line
    microphones: 4
    spacing: 0.05
    positions: null
  noise:
    snr: 40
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
  fdica:
    parts:
    - fdica
    details: {}
    plugins:
      method:
        name: fdica
        target: fdica
        parameters:
          window: 0.256
          hop: 0.064
          iterations: 20
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  auxiva:
    parts:
    - auxiva
    details: {}
    plugins:
      method:
        name: auxiva
        target: auxiva
        parameters:
          window: 0.128
          hop: 0.032
          iterations: 50
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  ilrma:
    parts:
    - ilrma
    details: {}
    plugins:
      method:
        name: ilrma
        target: ilrma
        parameters:
          window: 0.128
          hop: 0.032
          iterations: 50
          components: 2
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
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
  mvdr:
    parts:
    - mvdr
    details: {}
    plugins:
      method:
        name: mvdr
        target: mvdr
        parameters:
          loading: 0.03
          window: 0.128
          hop: 0.032
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  delay_and_sum:
    parts:
    - delay_and_sum
    details: {}
    plugins:
      method:
        name: delay_and_sum
        target: delay_and_sum
        parameters:
          window: 0.128
          hop: 0.032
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
    case: 'Over-determined: 4 mics, 2 talkers'
    rt60: 0.0
    distance: 1.2
    combination: 0
  mixture: audio/scene_1_original_0.ogg
  references:
  - audio/scene_1_original_1.ogg
  - audio/scene_1_original_2.ogg
  outputs:
    fullrank:
    - audio/scene_1_system_1_0.ogg
    - audio/scene_1_system_1_1.ogg
    sawada2007:
    - audio/scene_1_system_2_0.ogg
    - audio/scene_1_system_2_1.ogg
    duet (weakest_peak=0):
    - audio/scene_1_system_3_0.ogg
    - audio/scene_1_system_3_1.ogg
    fastmnmf2:
    - audio/scene_1_system_4_0.ogg
    - audio/scene_1_system_4_1.ogg
    fdica:
    - audio/scene_1_system_5_0.ogg
    - audio/scene_1_system_5_1.ogg
    auxiva:
    - audio/scene_1_system_6_0.ogg
    - audio/scene_1_system_6_1.ogg
    ilrma:
    - audio/scene_1_system_7_0.ogg
    - audio/scene_1_system_7_1.ogg
    ica:
    - audio/scene_1_system_8_0.ogg
    - audio/scene_1_system_8_1.ogg
    mvdr:
    - audio/scene_1_system_9_0.ogg
    - audio/scene_1_system_9_1.ogg
    delay_and_sum:
    - audio/scene_1_system_10_0.ogg
    - audio/scene_1_system_10_1.ogg
    ideal:
    - audio/scene_1_system_11_0.ogg
    - audio/scene_1_system_11_1.ogg
- labels:
    case: 'Under-determined: 2 mics, 3 talkers'
    rt60: 0.45
    distance: 1.2
    combination: 0
  mixture: audio/scene_2_original_0.ogg
  references:
  - audio/scene_2_original_1.ogg
  - audio/scene_2_original_2.ogg
  - audio/scene_2_original_3.ogg
  outputs:
    fullrank:
    - audio/scene_2_system_1_0.ogg
    - audio/scene_2_system_1_1.ogg
    - audio/scene_2_system_1_2.ogg
    sawada2007:
    - audio/scene_2_system_2_0.ogg
    - audio/scene_2_system_2_1.ogg
    - audio/scene_2_system_2_2.ogg
    duet (weakest_peak=0):
    - audio/scene_2_system_3_0.ogg
    - audio/scene_2_system_3_1.ogg
    - audio/scene_2_system_3_2.ogg
    fastmnmf2:
    - audio/scene_2_system_4_0.ogg
    - audio/scene_2_system_4_1.ogg
    - audio/scene_2_system_4_2.ogg
    mvdr:
    - audio/scene_2_system_9_0.ogg
    - audio/scene_2_system_9_1.ogg
    - audio/scene_2_system_9_2.ogg
    delay_and_sum:
    - audio/scene_2_system_10_0.ogg
    - audio/scene_2_system_10_1.ogg
    - audio/scene_2_system_10_2.ogg
    ideal:
    - audio/scene_2_system_11_0.ogg
    - audio/scene_2_system_11_1.ogg
    - audio/scene_2_system_11_2.ogg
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
