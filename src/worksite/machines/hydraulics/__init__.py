"""An engine, its pumps, and the valves, cylinders and motors that they feed."""
