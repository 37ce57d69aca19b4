# The paper's experiment on a corpus of your own, with no talker in two combinations.
defaults: [paper]
experiment:
  name: replication
  title: The paper's experiment on fresh talkers
  example: studies.paper_example:correlations
reuse_talkers: false
combinations: null
listen: 0
