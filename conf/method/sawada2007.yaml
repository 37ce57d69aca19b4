_target_: sawada2007
