format_version: 2
experiment:
  name: paper
  title: Permutation alignment for four talkers and three microphones
  compute: trials.trial:compute
  example: studies.paper_example:compute
  present: studies.paper
  score: sir_improvement
source: paper
declaration:
  settings:
    experiment.name: paper
    experiment.title: Permutation alignment for four talkers and three microphones
    experiment.example: studies.paper_example:compute
    experiment.present: studies.paper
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
    aligner:
    - tdoa
    - envelope
    - posterior
    - optimal
  cases: {}
  variants: {}
  example:
    room.rt60: 0.13
    room.distance: 0.6
    talkers.count: 3
    talkers.angles: null
    array.microphones: 2
    room.positions: null
    room.gains: null
    room.attenuations: null
    room.delays: null
    reference: 0
    method: sawada2007
    aligner: posterior
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- rt60
- distance
baseline: posterior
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
    name: sawada2007
    target: sawada2007
    parameters:
      classifier: paper
      window: 0.128
      hop: 0.032
      iterations: 50
  aligner:
    name: tdoa
    target: tdoa
    parameters: {}
systems:
  tdoa:
    parts:
    - tdoa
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
      aligner:
        name: tdoa
        target: tdoa
        parameters: {}
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  envelope:
    parts:
    - envelope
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
      aligner:
        name: envelope
        target: envelope
        parameters:
          adjacent: 3
          harmonic: true
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  posterior:
    parts:
    - posterior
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
      aligner:
        name: posterior
        target: posterior
        parameters:
          adjacent: 3
          harmonic: true
    oracle: false
    at_defaults: true
    reads_files: false
    code: null
  optimal:
    parts:
    - optimal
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
      aligner:
        name: optimal
        target: optimal
        parameters: {}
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
    tdoa:
    - audio/scene_1_system_1_0.ogg
    - audio/scene_1_system_1_1.ogg
    - audio/scene_1_system_1_2.ogg
    - audio/scene_1_system_1_3.ogg
    envelope:
    - audio/scene_1_system_2_0.ogg
    - audio/scene_1_system_2_1.ogg
    - audio/scene_1_system_2_2.ogg
    - audio/scene_1_system_2_3.ogg
    posterior:
    - audio/scene_1_system_3_0.ogg
    - audio/scene_1_system_3_1.ogg
    - audio/scene_1_system_3_2.ogg
    - audio/scene_1_system_3_3.ogg
    optimal:
    - audio/scene_1_system_4_0.ogg
    - audio/scene_1_system_4_1.ogg
    - audio/scene_1_system_4_2.ogg
    - audio/scene_1_system_4_3.ogg
- labels:
    rt60: 0.45
    distance: 1.2
    combination: 0
  mixture: audio/scene_2_original_0.ogg
  references:
  - audio/scene_2_original_1.ogg
  - audio/scene_2_original_2.ogg
  - audio/scene_2_original_3.ogg
  - audio/scene_2_original_4.ogg
  outputs:
    tdoa:
    - audio/scene_2_system_1_0.ogg
    - audio/scene_2_system_1_1.ogg
    - audio/scene_2_system_1_2.ogg
    - audio/scene_2_system_1_3.ogg
    envelope:
    - audio/scene_2_system_2_0.ogg
    - audio/scene_2_system_2_1.ogg
    - audio/scene_2_system_2_2.ogg
    - audio/scene_2_system_2_3.ogg
    posterior:
    - audio/scene_2_system_3_0.ogg
    - audio/scene_2_system_3_1.ogg
    - audio/scene_2_system_3_2.ogg
    - audio/scene_2_system_3_3.ogg
    optimal:
    - audio/scene_2_system_4_0.ogg
    - audio/scene_2_system_4_1.ogg
    - audio/scene_2_system_4_2.ogg
    - audio/scene_2_system_4_3.ogg
versions:
  python: 3.15.1
  bss: 0.4.0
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
