# The rooms, array and noise of SMS-WSJ (Drude et al. 2019), with any corpus.
experiment:
  name: smswsj
  title: The set-up of SMS-WSJ, on other speech
  present: studies.smswsj
  score: source_sdr
combinations: 12
listen: 0
metrics: [source_sdr, pesq, estoi]
room:
  size: [8, 6, 3]
  centre: [4, 3, 1.5]
  rt60: interval(0.2,0.5)
  distance: interval(1,2)
talkers: {count: 2, angles: random, levels: "interval(-2.5,2.5)"}
noise: {snr: "interval(20,30)"}
cases: # on a circle of radius 10 cm
  Six microphones: {array.microphones: 6, array.spacing: 0.1}
  Three microphones: {array.microphones: 3, array.spacing: 0.1732}
variants: # the literature reports the first too. In these rooms it needs a long window.
  Gaussian IVA: {method: auxiva, method.window: 0.256}
  fullrank: {method: fullrank}
