"""The page: one piece of HTML that holds its script and style, and may ask for nothing from elsewhere."""

import base64
import contextlib
import hashlib
import re

from worksite.errors import WorksiteError
from worksite.viewer import bundle

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,"><title>Worksite</title><style>{style}</style></head>
<body data-source="{source}"{flags}><noscript>Worksite needs JavaScript.</noscript>
<div class="curtain" id="waiting">Loading…{advice}</div>
<script type="module">{script}</script>
<script id="recording" type="application/octet-stream">{recording}</script></body></html>
"""


# A page that was cut short within its script can say nothing else. One cut within its recording still runs.
_IF_CUT = "\nIf this stays, the file has been cut short. Ask for it again, or make it anew with worksite replay --html."


def served_page(source: str, draws: bool = True) -> str:
    """`source` is "live" or "recording", for which the page asks its server, or a class's "trainee" or "instructor".

    `draws` says that the server makes line drawings.
    """
    return _page(source, "", "'self'", " data-draws" * draws)


def stand_alone_page(recording: bytes) -> str:
    return _page("embedded", base64.b64encode(recording).decode(), "'none'")


def _page(source: str, recording: str, connections: str, flags: str = "") -> str:
    script, style = _bundled()
    script = re.sub(r"<(?=/script|!--)", r"\\x3c", script, flags=re.IGNORECASE)
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        f"img-src data: blob:; connect-src {connections}; frame-src {connections}; base-uri 'none'; form-action 'none'"
    )
    advice = _IF_CUT if source == "embedded" else ""
    parts = {"style": style, "script": script, "recording": recording}
    return _PAGE.format(advice=advice, policy=policy, source=source, flags=flags, **parts)


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _bundled() -> tuple[str, str]:
    try:
        if bundle.is_stale():
            with contextlib.suppress(ImportError):
                bundle.bundle()
        return bundle.SCRIPT.read_text(encoding="utf-8"), bundle.STYLE.read_text(encoding="utf-8")
    except RuntimeError as error:
        raise WorksiteError(str(error)) from None
    except OSError:
        raise WorksiteError(
            "This copy of Worksite lacks its page. Install it again with pip, which builds it."
        ) from None
