"""A harvest as a simulation that a person can drive and watch."""
