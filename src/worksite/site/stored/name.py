"""The name of a stored site in a run's folder, apart from the code that needs the simulator."""

SITE_FILE = "site.wss"
SITE_SIGNATURE = b"\x1f\x8b\x08\x00"  # gzip's
