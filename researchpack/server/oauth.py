"""OAuth access tokens: JWTs, checked against the keys that their issuer publishes."""

import logging

import httpx2
from fastmcp.server.auth import AccessToken
from fastmcp.server.auth.providers.jwt import JWTVerifier
from mcp.client.auth.utils import build_oauth_authorization_server_metadata_discovery_urls
from starlette.authentication import AuthenticationError

from researchpack.flow.call import Caller
from researchpack.server.access import CallerToken
from researchpack.settings.server import is_confidential

ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
ALGORITHMS += ["EdDSA", "Ed25519", "Ed448"]
KEYS_PAUSE = 5  # seconds, at least, between two fetches of the keys

log = logging.getLogger(__name__)


class _IssuersKeys(httpx2.AsyncBaseTransport):
    """Answers the verifier's request for keys from wherever the issuer says that they are."""

    def __init__(self, issuer: str) -> None:
        self.missing = False
        self._issuer = issuer

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        self.missing = True
        try:
            async with httpx2.AsyncClient() as client:
                url = await self._published_keys_url(client) or str(request.url)
                match _json(reply := await client.get(url)):
                    case {"keys": list(keys)}:
                        self.missing = False
                        return httpx2.Response(200, json={"keys": keys})
                problem = f"no keys at {url} (HTTP {reply.status_code})"
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            problem = f"the issuer cannot be reached ({str(error) or type(error).__name__})"
        log.error("OAUTH_ISSUER_URL: %s", problem)
        raise ValueError(problem)

    async def _published_keys_url(self, client: httpx2.AsyncClient) -> str | None:
        """By OAuth or OpenID discovery."""
        urls = build_oauth_authorization_server_metadata_discovery_urls(self._issuer, self._issuer)
        appended = f"{self._issuer}/.well-known/oauth-authorization-server"  # as some have it
        for url in dict.fromkeys([*urls, appended]):
            match _json(await client.get(url)):
                case {"issuer": str(issuer)} if issuer.rstrip("/") != self._issuer:
                    log.warning("OAUTH_ISSUER_URL: %s calls the issuer %s", url, issuer)
                case {"issuer": str(), "jwks_uri": str(keys)}:
                    if is_confidential(keys):
                        return keys
                    log.warning("OAUTH_ISSUER_URL: keys are not fetched without TLS from %s", keys)
        return None


class IssuedTokens(JWTVerifier):
    """Fetches keys when a token names one that it lacks, so the issuer may be down at start."""

    def __init__(self, issuer: str, audience: str) -> None:
        issuer = issuer.rstrip("/")
        self._keys = _IssuersKeys(issuer)
        super().__init__(
            jwks_uri=f"{issuer}/.well-known/jwks.json",  # unless its metadata says otherwise
            issuer=[issuer, f"{issuer}/"],
            audience=audience,
            algorithms=ALGORITHMS,
            jwks_refresh_interval=KEYS_PAUSE,
            http_client=httpx2.AsyncClient(transport=self._keys),
        )

    async def verify_token(self, token: str) -> AccessToken | None:
        """Raises `AuthenticationError` if the token cannot be checked for now."""
        if not (verified := await super().verify_token(token)):
            return None
        name = _caller_name(verified)
        if not name or not verified.expires_at:
            log.warning("a token was refused: it has no %s", "exp" if name else "sub or client_id")
            return None
        return CallerToken(**verified.model_dump(), caller=Caller(name, frozenset(verified.scopes)))

    async def _get_verification_key(self, token: str) -> str | bytes:
        """Private, but nothing public tells a bad token from one whose key cannot be had."""
        try:
            return await super()._get_verification_key(token)
        except ValueError:
            if self._keys.missing:
                raise AuthenticationError("the server cannot get the OAuth issuer's keys") from None
            raise


def _caller_name(token: AccessToken) -> str | None:
    """Never by `azp`, which all the users of one app have in common."""
    if token.subject:
        return f"user:{token.subject}"
    client = token.claims.get("client_id")
    return f"client:{client}" if client else None


def _json(reply: httpx2.Response) -> object:
    try:
        return reply.json() if reply.is_success else None
    except ValueError:  # such as a login page that is served at every path
        return None
