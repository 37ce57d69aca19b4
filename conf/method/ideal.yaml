# The ideal binary mask, which knows the sources.
_target_: bss.experiments.trials.oracle:ideal_mask
