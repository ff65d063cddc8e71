"""Force feedback: the proxy, the servo loop and the devices. Private, apart from `Proxy` and `Device`."""
