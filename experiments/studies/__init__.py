"""What is particular to one experiment of conf/experiment: its measures, figures and claims."""
