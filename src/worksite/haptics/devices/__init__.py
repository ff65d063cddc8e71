"""The devices that Worksite can drive."""
