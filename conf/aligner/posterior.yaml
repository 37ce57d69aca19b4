_target_: posterior
