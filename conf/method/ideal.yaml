# The ideal binary mask, which knows the sources.
_target_: bss.experiments.oracle:ideal_mask
