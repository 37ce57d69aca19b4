# How little do talkers overlap in time and frequency? The WDO of the ideal binary mask.
experiment:
  name: wdo
  title: W-disjoint orthogonality of speech
  compute: studies.wdo:compute
  present: studies.wdo
room: anechoic
method: null
listen: 1
sample_rate: 16000
combinations: 16
# Each threshold is tried with `window`, and each window with 0 dB. All windows are Hamming.
+window: 0.064
+windows: [0.008, 0.016, 0.032, 0.128, 0.256]
+thresholds: [0, 5, 10, 15, 20, 30]
grid:
  talkers.count: [2, 3, 4, 5, 6, 7, 8]
