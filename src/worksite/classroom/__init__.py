"""`worksite class`: one server for an instructor and their trainees, and a process for each running site. Private."""
