"""The server for the page in web/. It shows any `Simulation` or recording, whatever they hold. Private."""
