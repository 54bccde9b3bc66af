"""From a tournament's results to each team's and student's points."""
