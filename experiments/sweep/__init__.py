"""`bss sweep`: overrides -> grid -> plan -> jobs on workers or a cluster -> store -> record."""
