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
overrides:
  aligner:
  - posterior
  - my_aligner.py:align
  room.rt60:
  - 0.13
  - 0.27
  room.distance:
  - 0.6
  combinations:
  - 2
  duration:
  - 2
config_dir: null
functions: {}
places:
  directory: ..
  paths:
    my_aligner.py: my_aligner.py
  code:
  - my_aligner.py
conditions:
- rt60
baseline: posterior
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
    name: posterior
    target: posterior
    parameters:
      adjacent: 3
      harmonic: true
systems:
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
  my_aligner.py:align:
    parts:
    - my_aligner.py:align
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
        name: my_aligner.py:align
        target: my_aligner.py:align
        parameters:
          power: 0.5
    oracle: false
    at_defaults: true
    reads_files: false
    code: 304428eaf285f1e6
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
    posterior:
    - audio/scene_1_system_1_0.ogg
    - audio/scene_1_system_1_1.ogg
    - audio/scene_1_system_1_2.ogg
    - audio/scene_1_system_1_3.ogg
    my_aligner.py:align:
    - audio/scene_1_system_2_0.ogg
    - audio/scene_1_system_2_1.ogg
    - audio/scene_1_system_2_2.ogg
    - audio/scene_1_system_2_3.ogg
- labels:
    rt60: 0.27
    distance: 0.6
    combination: 0
  mixture: audio/scene_2_original_0.ogg
  references:
  - audio/scene_2_original_1.ogg
  - audio/scene_2_original_2.ogg
  - audio/scene_2_original_3.ogg
  - audio/scene_2_original_4.ogg
  outputs:
    posterior:
    - audio/scene_2_system_1_0.ogg
    - audio/scene_2_system_1_1.ogg
    - audio/scene_2_system_1_2.ogg
    - audio/scene_2_system_1_3.ogg
    my_aligner.py:align:
    - audio/scene_2_system_2_0.ogg
    - audio/scene_2_system_2_1.ogg
    - audio/scene_2_system_2_2.ogg
    - audio/scene_2_system_2_3.ogg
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
