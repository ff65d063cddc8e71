"""`worksite devices`: what can be given to --device."""

from worksite.cli import console


def devices() -> None:
    """List the force-feedback devices and gamepads that are attached."""
    from worksite.haptics.devices.finding import attached

    for words, is_there, name in attached():
        console.output(f"{words:16} {'ready' if is_there else 'missing':8} {name}\n")
