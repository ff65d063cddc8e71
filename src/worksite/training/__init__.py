"""Exercises, and the reports for trainees and their instructors."""
