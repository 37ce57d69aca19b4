# Outputs that were separated elsewhere, for the scenes of room=recorded.
_target_: bss.experiments.trials.files:files
