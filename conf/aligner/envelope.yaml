_target_: envelope
