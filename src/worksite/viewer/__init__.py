"""The server for the page in web/. It shows any `Simulation` or recording, and knows nothing of what they hold."""
