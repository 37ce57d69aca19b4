format_version: 2
experiment:
  name: paper
  title: Permutation alignment for four talkers and three microphones
  compute: trials.trial:compute
  example: studies.paper_example:compute
  present: studies.paper
  score: sir_improvement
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
metrics: {}
audio: []
merged:
- ../plugin
- ../second
conditions:
- rt60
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
