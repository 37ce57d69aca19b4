_target_: tdoa
