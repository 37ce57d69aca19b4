_target_: optimal
