format_version: 1
experiment:
  name: paper
  title: Permutation alignment for four talkers and three microphones
  compute: trials.trial:compute
  example: studies.paper_example:compute
  present: studies.paper
  score: sir_improvement
source: paper
config_dir: null
overrides:
  combinations:
  - 2
  duration:
  - 1.5
  room.rt60:
  - 0.13
  room.distance:
  - 0.6
  aligner:
  - posterior
  - optimal
  - mine.py:align
  seed:
  - 0
  - 1
axes:
  room.rt60:
  - 0.13
  room.distance:
  - 0.6
  combinations:
  - 2
  duration:
  - 1.5
  seed:
  - 0
  - 1
  aligner:
  - posterior
  - optimal
  - mine.py:align
conditions: []
baseline: posterior
settings:
  sample_rate: 8000
  duration: 1.5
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
  optimal:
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
  mine.py:align:
    method:
      name: sawada2007
      target: sawada2007
      parameters:
        classifier: paper
        window: 0.128
        hop: 0.032
        iterations: 50
    aligner:
      name: mine.py:align
      target: mine.py:align
      parameters:
        power: 0.5
metrics: {}
audio:
- labels:
    seed: 0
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
    optimal:
    - audio/scene_1_system_2_0.ogg
    - audio/scene_1_system_2_1.ogg
    - audio/scene_1_system_2_2.ogg
    - audio/scene_1_system_2_3.ogg
    mine.py:align:
    - audio/scene_1_system_3_0.ogg
    - audio/scene_1_system_3_1.ogg
    - audio/scene_1_system_3_2.ogg
    - audio/scene_1_system_3_3.ogg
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
