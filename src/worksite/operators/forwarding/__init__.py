"""The forwarder's automatic operator."""
