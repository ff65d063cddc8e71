"""Stands, terrain, the harvester and its automatic operator. Private."""
