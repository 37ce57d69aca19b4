"""A sweep: settings -> grid -> plan -> jobs on workers or a cluster -> the results folder."""
