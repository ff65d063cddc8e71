"""What there is to see of a run, frame by frame, and the file that keeps it. Private."""
