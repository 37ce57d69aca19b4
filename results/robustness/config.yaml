format_version: 2
experiment:
  name: robustness
  title: The four aligners outside the paper's set-up
  compute: trials.trial:compute
  example: null
  present: studies.robustness
  score: sir_improvement
source: robustness
declaration:
  settings:
    experiment.name: robustness
    experiment.title: The four aligners outside the paper's set-up
    experiment.present: studies.robustness
    combinations: 16
    listen: 0
  grid:
    aligner:
    - tdoa
    - envelope
    - posterior
    - optimal
  cases:
    As in the paper: {}
    Random positions:
      talkers.angles: random
      room.distance: random
      room.size: random
    Unequal levels:
      talkers.levels: random
    Diffuse noise:
      noise.kind: diffuse
      noise.snr: 10
    Babble:
      noise.kind: babble
      noise.snr: 10
    Taking turns:
      talkers.overlap: 0.2
      duration: 12
  variants: {}
  example: {}
overrides: {}
config_dir: null
functions: {}
places: {}
conditions:
- case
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
    rt60: 0.27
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
audio: []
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
