# Any method, as method.then=NAME, behind the stage that corrects clocks and gains.
_target_: bss.experiments.trials.synchronised:synchronised
