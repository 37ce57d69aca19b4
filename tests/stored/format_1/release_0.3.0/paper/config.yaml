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
axes:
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
  combinations:
  - 2
  duration:
  - 1.5
  aligner:
  - tdoa
  - envelope
  - posterior
  - optimal
conditions:
- rt60
- distance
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
    name: tdoa
    target: tdoa
    parameters: {}
systems:
  tdoa:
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
  envelope:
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
metrics: {}
audio: []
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
