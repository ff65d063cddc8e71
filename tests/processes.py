"""A command's own processes, any of which may end while it is being looked at."""

from contextlib import suppress

import psutil


def spawned(process, fact):
    """The living workers that multiprocessing started for it, each with a fact that psutil knows by this name."""
    found = {}
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.NoSuchProcess):
            known = child.as_dict(["cmdline", fact])
            if "spawn_main" in str(known["cmdline"]) and known[fact] is not None:
                found[child] = known[fact]
    return found


def has_ended(child):
    try:
        return not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def kill_with_children(process):
    if process.poll() is None:
        for each in (parent := psutil.Process(process.pid), *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()
