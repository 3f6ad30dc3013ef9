"""Training: the learner, its replay buffer, and the run folder that lets it continue."""
