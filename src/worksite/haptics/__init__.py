"""Force feedback: the proxy, the servo loop and the devices."""
