"""`polyzero compare`: which runs are one setting, who plays whom, and what the games say of each setting."""
