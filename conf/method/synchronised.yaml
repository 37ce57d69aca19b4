# The default method, behind the stage that corrects clocks and gains.
_target_: bss.experiments.trials.synchronised:synchronised
