format_version: 1
experiment:
  name: regimes
  title: Which method suits which problem
  compute: trials.trial:compute
  example: studies.regimes:beam_patterns
  present: studies.regimes
  score: image_sdr
source: regimes
config_dir: null
overrides: {}
axes:
  case:
  - 'Over-determined: 4 mics, 2 talkers'
  - 'Determined: 3 mics, 3 talkers'
  - 'Under-determined: 2 mics, 3 talkers'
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
  method.weakest_peak:
  - 0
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
  metrics:
  - sir_improvement
  - bss_eval
  - si_sdr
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
  corpus:
    path: null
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
  sawada2007:
    method:
      name: sawada2007
      target: sawada2007
      parameters:
        classifier: paper
        window: 0.128
        hop: 0.032
        iterations: 50
    aligner: null
  duet (weakest_peak=0):
    method:
      name: duet
      target: duet
      parameters:
        weakest_peak: 0.0
        window: 0.064
        hop: 0.032
    aligner: null
  fastmnmf2:
    method:
      name: fastmnmf2
      target: fastmnmf2
      parameters:
        window: 0.128
        hop: 0.032
        iterations: 100
        components: 8
    aligner: null
  fdica:
    method:
      name: fdica
      target: fdica
      parameters:
        window: 0.256
        hop: 0.064
        iterations: 20
    aligner: null
  auxiva:
    method:
      name: auxiva
      target: auxiva
      parameters:
        window: 0.128
        hop: 0.032
        iterations: 50
    aligner: null
  ilrma:
    method:
      name: ilrma
      target: ilrma
      parameters:
        window: 0.128
        hop: 0.032
        iterations: 50
        components: 2
    aligner: null
  ica:
    method:
      name: ica
      target: ica
      parameters:
        iterations: 200
    aligner: null
  mvdr:
    method:
      name: mvdr
      target: mvdr
      parameters:
        loading: 0.03
        window: 0.128
        hop: 0.032
    aligner: null
  delay_and_sum:
    method:
      name: delay_and_sum
      target: delay_and_sum
      parameters:
        window: 0.128
        hop: 0.032
    aligner: null
  ideal:
    method:
      name: ideal
      target: bss.experiments.trials.oracle:ideal_mask
      parameters:
        window: 0.128
        hop: 0.032
    aligner: null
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
  python: 3.11.7
  bss: 0.2.0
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
