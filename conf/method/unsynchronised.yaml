# The default method, without the stage that corrects clocks and gains.
_target_: bss.experiments.trials.synchronised:unsynchronised
