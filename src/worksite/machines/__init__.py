"""Machines that are composed of parts: a carrier, a crane and a tool. Private."""
