"""Gets the access token for the mail server, by OAuth 2.0's client credentials or refresh token grant."""

import json
from contextlib import suppress
from urllib.parse import quote_plus, urlencode

from baserate import formatting as fmt
from baserate.config.delivery import OAuthSettings
from baserate.deliver import http
from baserate.errors import BaserateError
from baserate.redaction import redact, register_secret


def access_token(settings: OAuthSettings) -> str:
    """A new token (RFC 6749, sections 4.4 and 6). It is never stored, and nor is a new refresh token."""
    secrets = {"client_secret": settings.client_secret, "refresh_token": settings.refresh_token}
    form = {
        "grant_type": "refresh_token" if settings.refresh_token else "client_credentials",
        "client_id": settings.client_id,
        **({"scope": settings.scope} if settings.scope else {}),
        **{name: secret.get_secret_value() for name, secret in secrets.items() if secret},
    }
    for name in secrets.keys() & form.keys():
        register_secret(quote_plus(form[name]))  # a server may quote the form as it was sent
    url, body = settings.token_url.get_secret_value(), urlencode(form).encode()
    outcome = http.request(url, body, "application/x-www-form-urlencoded")
    answer = _fields(outcome.answer)
    if not outcome.cause and (token := answer.get("access_token")):
        register_secret(token)
        return token
    if "error" in answer:
        words = ": ".join(filter(None, [answer["error"], answer.get("error_description")]))
        outcome = outcome._replace(cause=fmt.name(redact(words).partition("\r")[0], 400))
    outcome = outcome._replace(cause=outcome.cause or "the answer has no access token")
    keys = fmt.listing(f"`{name}`" for name in ["token_url", *form] if name != "grant_type")
    raise BaserateError(f"OAuth gave no token: {outcome.error(f'Check {keys} in `email.oauth`.')}")


def _fields(answer: bytes) -> dict[str, str]:
    with suppress(ValueError, AttributeError):
        return {name: value for name, value in json.loads(answer).items() if isinstance(value, str)}
    return {}
