"""Shortest paths in the plane: obstacles grown by a radius, their tangent graph, and A*. Private."""
