"""Say why a request failed."""

import os

import aiohttp


def failure_reason(err: Exception) -> str:
    """Word a failure without the URL that aiohttp prints."""
    match err:
        case aiohttp.ClientConnectorCertificateError():
            return str(err.certificate_error)
        case aiohttp.ClientConnectorDNSError() | aiohttp.ClientSSLError():
            return err.strerror or type(err).__name__
        case OSError(errno=int(code)):
            return os.strerror(code)
        case aiohttp.ClientPayloadError() | aiohttp.ServerDisconnectedError():
            return "the response was cut short or damaged"
    return type(err).__name__
