"""Make sense of an Azure address, whichever page of the portal it came from."""

import re

from yarl import URL

_BELOW_RESOURCE = re.compile(
    r"(/openai(/(v1|deployments|responses|chat|models)(/.*)?)?"
    r"|/api/projects/.*|/models(/chat/completions)?|/v1)?/*$"
)
_DEPLOYMENT = re.compile(r"/openai/deployments/([^/]+)")


def api_root(address: str, *, dated: bool) -> str:
    """Return the root of the current API, or of the one that has dated versions."""
    url = URL(address)
    resource = _BELOW_RESOURCE.sub("", url.path)
    return str(url.with_path(f"{resource}/openai{'' if dated else '/v1'}"))


def deployments(address: str) -> list[str]:
    """Return the deployment that an address names, if it names one."""
    return _DEPLOYMENT.findall(URL(address).path)
