"""Google's Developer Knowledge API: search of its developer sites, and their pages as Markdown."""

from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import unquote, urlsplit

import anyio
import httpx2

from researchpack.flow import errors
from researchpack.flow.batcher import Batcher
from researchpack.flow.limits import LocalGate, Policy, Rate
from researchpack.flow.link import Link
from researchpack.provider import Context, Provider, reveal
from researchpack.read.types import Fetched
from researchpack.search.filters import PAGE_SIZE
from researchpack.search.types import Abilities, Hit, Query, Results
from researchpack.text.urls import host_of

from .addresses import address

SITES = (
    "ai.google.dev",
    "dart.dev",
    "developer.android.com",
    "developer.chrome.com",
    "developers.google.com",
    "developers.home.google.com",
    "docs.apigee.com",
    "docs.cloud.google.com",
    "docs.flutter.dev",
    "firebase.google.com",
    "fuchsia.dev",
    "go.dev",
    "web.dev",
    "www.tensorflow.org",
)
SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
QUOTA = Rate(100, 60)  # for searches, and again for retrievals
BATCH = 20
MOST_CHUNKS = 100
LONGEST_NAME = 500


class GoogleDocs(Provider):
    needs = ("google_docs_api_key", "google_docs_adc")
    loss = "source=google-docs is not served by Google's own index"
    sources = ("google-docs",)

    def __init__(self, name: str, context: Context) -> None:
        super().__init__(name, context)
        self._sites = set(SITES)  # and any other that a search turns up
        self._credentials: Any = None
        self._signing_in = anyio.Lock()
        # The engine's link sees one read for each URL; the quota counts these batches.
        policy = Policy(rate=QUOTA)
        batches = Link(name, self, policy, LocalGate(name, policy), self.settings.redact)
        self._batcher = Batcher(
            batches, self._documents, context.background, usual=BATCH, most=BATCH
        )

    def policy(self, role: str) -> Policy:
        if role == "read":
            return Policy(20, concurrency=10 * BATCH)
        return Policy(concurrency=self.settings.concurrency_search, rate=QUOTA)

    def abilities(self, query: Query) -> Abilities:
        return Abilities.of("", most_results=MOST_CHUNKS, operators=False)

    async def search(self, query: Query) -> Results:
        # A document often fills several places, so more chunks are asked for than documents.
        count = query.filters.count or PAGE_SIZE
        params = {"query": query.text, "pageSize": min(3 * count, MOST_CHUNKS)}
        hits: dict[str, Hit] = {}
        for chunk in await self._list("searchDocumentChunks", params, "results"):
            document = chunk.get("document") or {}
            fields = {**document, **chunk, "uri": _url(document, chunk["parent"])}
            hits.setdefault(chunk["parent"], Hit.of(fields, "uri", "content", "updateTime"))
        self._sites.update(host_of(hit.url) for hit in hits.values())
        return Results(tuple(hits.values())[:count])

    def handles(self, url: str) -> bool:
        parts = urlsplit(url)
        # A query string may pick another language or version, or hold a secret.
        return parts.netloc in self._sites and not parts.query and len(_name(url)) <= LONGEST_NAME

    async def read(self, url: str) -> Fetched:
        return await self._batcher.submit(_name(url), lambda: None)

    def error(self, response: httpx2.Response) -> errors.ProviderError | None:
        if response.is_success:
            return None
        status, reason = response.status_code, self.explain(response)
        if status in (401, 403) or (status == 400 and "API key" in reason):
            # Google's message tells a wrong key from an API that is not enabled.
            return errors.BadKey(f"access refused (HTTP {status}: {reason})")
        if status == 404:
            return errors.Rejected("not among its documents")
        return super().error(response)

    async def _documents(self, names: Sequence[str]) -> list[Fetched | errors.ProviderError]:
        params = {"names": list(dict.fromkeys(names))}
        found = {
            document["name"]: Fetched(
                _url(document, document["name"]),
                document["content"],
                title=document.get("title"),
            )
            for document in await self._list("batchGet", params, "documents")
            if document.get("content")
        }
        return [found.get(name) or errors.Rejected("not among its documents") for name in names]

    async def _list(self, method: str, params: dict[str, Any], key: str) -> Any:
        url = address(self.settings.google_docs_base_url, f"/v1/documents:{method}")
        reply = (await self.request("GET", url, params=params, headers=await self._auth())).json()
        return reply[key] if reply else ()  # Google leaves out an empty list

    async def _auth(self) -> dict[str, str]:
        if not self.settings.google_docs_adc:
            return {"X-Goog-Api-Key": reveal(self.settings.google_docs_api_key)}
        async with self._signing_in:
            if not (self._credentials and self._credentials.valid):
                await anyio.to_thread.run_sync(self._sign_in, abandon_on_cancel=True)
        headers: dict[str, str] = {}
        self._credentials.apply(headers)
        return headers

    def _sign_in(self) -> None:
        try:
            from google.auth import exceptions
            from google.auth.transport.requests import Request
        except ImportError:
            raise errors.BadKey("GOOGLE_DOCS_ADC needs researchpack[google] installed") from None
        try:
            self._credentials = self._credentials or self._find_credentials()
            self._credentials.refresh(partial(Request(), timeout=10))
        except exceptions.InvalidValue:
            raise errors.BadKey(
                "the credentials' file is invalid, or GOOGLE_IAM_BASE_URL is not https"
            ) from None
        except exceptions.DefaultCredentialsError:
            raise errors.BadKey(
                "no Application Default Credentials; run gcloud auth application-default login"
            ) from None
        except exceptions.TransportError:
            raise errors.Unavailable("cannot reach Google's sign-in service") from None
        except exceptions.GoogleAuthError as error:  # its text may hold a token
            if error.retryable:
                raise errors.Unavailable("Google's sign-in service is unavailable") from None
            role = ", or may not impersonate that account (it takes the Token Creator role)"
            also = role if self.settings.google_docs_impersonate else ""
            raise errors.BadKey(f"the Application Default Credentials were refused{also}") from None

    def _find_credentials(self) -> Any:
        import google.auth
        from google.auth import impersonated_credentials

        project = self.settings.google_docs_quota_project
        own, _ = google.auth.default(scopes=SCOPES, quota_project_id=project)
        if not (account := self.settings.google_docs_impersonate):
            return own
        iam = f"{self.settings.google_iam_base_url}/v1/projects/-/serviceAccounts"
        return impersonated_credentials.Credentials(  # type: ignore[no-untyped-call]
            own,
            account,
            SCOPES,
            quota_project_id=project,
            iam_endpoint_override=f"{iam}/{account}:generateAccessToken",
        )


def _name(url: str) -> str:
    parts = urlsplit(url)
    return f"documents/{parts.netloc}{unquote(parts.path).rstrip('/')}"


def _url(document: dict[str, Any], name: str) -> str:
    """Google documents `uri` both with a scheme and without."""
    uri: str = document.get("uri") or name.removeprefix("documents/")
    return uri if uri.startswith(("http://", "https://")) else f"https://{uri}"
