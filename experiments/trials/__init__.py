"""What is done to one scene: find the method and aligner, separate, and score."""
