"""The harvester: its controls, and what they do to the carrier, the crane and the head."""
