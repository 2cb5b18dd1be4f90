"""Lists and downloads the objects of a bucket on S3, Google Cloud Storage or Azure, through obstore."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from baserate import formatting as fmt
from baserate import urls
from baserate.errors import FetchError, UsageError, missing_extra
from baserate.redaction import redact, register_secret
from baserate.sources.files.log_file import LogFile, copy_path, version_number
from baserate.sources.location import Moved

if TYPE_CHECKING:
    from obstore import ObjectMeta
    from obstore.store import ClientConfig, ObjectStore

RETRIES, FIRST_WAIT = 5, timedelta(seconds=0.5)
_CHUNK_BYTES = 1 << 20
_SECRET_VARIABLE = re.compile(
    r"(AWS|AZURE|GOOGLE)_\w*(SECRET|SECRET_ACCESS_KEY|TOKEN|(ACCOUNT|ACCESS|SAS)_KEY)"
)
# With none of these, the client asks the machine's metadata service for a role.
_AWS_LOGINS = (
    *("AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_SKIP_SIGNATURE"),
    *("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"),
)
_LOGIN_VARIABLES = {
    "AWS": "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION",
    "GOOGLE": "GOOGLE_APPLICATION_CREDENTIALS",
    "AZURE": "AZURE_STORAGE_ACCOUNT_NAME and AZURE_STORAGE_ACCOUNT_KEY",
}
# The first pattern that an error's text has gives its fix.
_FIXES = {
    r"NoSuchBucket|ContainerNotFound": "Check the bucket's name.",
    r"InvalidObjectState|BlobArchived": "It is archived. Restore it, or narrow `path`.",
    r"BadScheme": "For an endpoint without TLS, set AWS_ALLOW_HTTP=true.",
    r"[Rr]edirect|AuthorizationHeaderMalformed": "Set AWS_REGION to the bucket's region.",
    r"EmptySegment|BadSegment": "A key has // or .. in it. Rename that object, or narrow `path`.",
    r"\b40[013] [A-Z]|[Cc]redential|[Tt]oken|must be specified": "Check {variables}, and their rights.",
    r"": "Check the network and the endpoint. The next run goes on from the stored counts.",
}


class Bucket:
    """One bucket. Its objects go by their whole URLs, and their copies into the folder `cache`."""

    def __init__(self, url: Path, cache: Path) -> None:
        self.root, self._cache = Path(*url.parts[:2]), cache
        self._listed: set[Path] = set()
        self._names: defaultdict[Path, list[str]] = defaultdict(list)  # in the folders that were listed
        self._store = self._open()

    def objects(self, place: Path) -> dict[Path, LogFile]:
        """Every object in a folder, at any depth, or else the one of that name.

        Empty ones are left out, since that is how a folder is marked.
        """
        with self._explaining(place, "listed"):
            found = list(self._store.list(self._key(place) or None).collect())
            if not found and place != self.root:
                with suppress(FileNotFoundError):
                    found = [self._store.head(self._key(place))]
        files = {self.root / each["path"]: self._listed_file(each) for each in found if each["size"]}
        self._listed.add(place)
        for url in files:
            self._names[url.parent].append(url.name)
        return files

    def names_in(self, folder: Path) -> list[str] | None:
        """Some names in a folder, or None if it has none. Above what was listed, the login may not look."""
        from obstore.exceptions import BaseError

        if not folder.parent.is_relative_to(self.root):
            return None
        if not self._listed.isdisjoint(folder.parents):
            return self._names.get(folder)
        with self._explaining(folder, "listed"):
            try:
                first = next(iter(self._store.list(self._key(folder), chunk_size=100)), ())
            except BaseError as error:
                if "403 Forbidden" in str(error):
                    return None
                raise
        return [each["path"].rpartition("/")[2] for each in first] or None

    def download(self, url: Path, size: int, e_tag: str | None, target: Path) -> None:
        """Writes an object to a file. Raises `Moved` if it is no longer the one that was listed."""
        with target.open("wb") as file:
            file.writelines(self._chunks(url, e_tag))
        if target.stat().st_size != size:
            raise _moved(url)

    def _chunks(self, url: Path, e_tag: str | None) -> Iterator[bytes]:
        from obstore.exceptions import PreconditionError

        with self._explaining(url, "downloaded"):
            try:
                answer = self._store.get(self._key(url), options={"if_match": e_tag} if e_tag else None)
                yield from answer.stream(_CHUNK_BYTES)
            except (FileNotFoundError, PreconditionError):
                raise _moved(url) from None

    def _listed_file(self, meta: "ObjectMeta") -> LogFile:
        url, size, e_tag = self.root / meta["path"], meta["size"], meta["e_tag"]
        modified = int(meta["last_modified"].timestamp()) * 10**9
        path = copy_path(self._cache, url, size, modified, e_tag)
        return LogFile(path, size, modified, version_number(e_tag), partial(self.download, url, size, e_tag))

    def _key(self, url: Path) -> str:
        return "/".join(url.parts[2:])

    def _open(self) -> "ObjectStore":
        _check_url(self.root)
        try:
            from obstore.store import from_url
        except ImportError:
            raise missing_extra("reading a bucket", "obstore", "s3") from None
        for name, value in os.environ.items():
            register_secret(value if _SECRET_VARIABLE.fullmatch(name) else "")
        # obstore does not read this variable, as the other clients of AWS do.
        may_ask = not _is_set("AWS_EC2_METADATA_DISABLED")
        if _cloud(self.root) == "AWS" and not (may_ask or any(map(os.environ.get, _AWS_LOGINS))):
            raise FetchError(
                f"there is no login for {urls.as_text(self.root)}. Set {_LOGIN_VARIABLES['AWS']}."
            )
        # By default a whole download must end within 30 seconds. With any option, obstore reads no others.
        options: ClientConfig = {"timeout": "6h", "read_timeout": "60s", "connect_timeout": "10s"}
        options["allow_http"] = any(_is_set(f"{cloud}_ALLOW_HTTP") for cloud in _LOGIN_VARIABLES)
        with self._explaining(self.root, "opened"):
            return from_url(
                urls.as_text(self.root),
                client_options=options,
                retry_config={"max_retries": RETRIES, "backoff": {"init_backoff": FIRST_WAIT}},
            )

    @contextmanager
    def _explaining(self, url: Path, action: str) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            raise failure(url, action, error) from None


def failure(url: Path, action: str, error: Exception) -> FetchError:
    """The user's error for a request that failed, after its retries."""
    text = re.sub(r"(https?://[^\s?]*)\?\S*", r"\1", redact(str(error)))  # a query may hold a signature
    fix = next(fix for pattern, fix in _FIXES.items() if re.search(pattern, text))
    status = re.search(r"\b[3-5]\d\d [A-Z][A-Za-z ]+(?=:)", text)
    answer = re.findall(r"<(?:Code|Message)>([^<\n]*)", text)[:2]
    inner = re.findall(r'message: "([^"]+)"', text)[-1:]
    cause = ", ".join([status[0], *answer] if status else inner) or text.partition("\n")[0]
    return FetchError(
        f"{fmt.one_line(urls.as_text(url))} could not be {action}: {fmt.name(cause, 300).rstrip('.')}. "
        + fix.format(variables=_LOGIN_VARIABLES[_cloud(url)])
    )


def _cloud(url: Path) -> str:
    return urls.CLOUDS[urls.scheme(url) or ""]


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("true", "1")


def _check_url(root: Path) -> None:
    if urls.scheme(root) not in urls.CLOUDS:
        raise UsageError(
            f"{urls.scheme(root)}:// is not read. Name a bucket, with s3://, gs://, az:// or abfss://, "
            "or download the files first."
        )
    if not re.fullmatch(r"[\w.-]+(@[\w.-]+)?", "".join(root.parts[1:])):
        raise UsageError(
            f"a bucket's name must follow {urls.scheme(root)}://, with no wildcard and no login. "
            "The login comes from the environment."
        )


def _moved(url: Path) -> Moved:
    return Moved(
        f"{fmt.one_line(urls.as_text(url))} was changed or deleted after it was listed, on each of several "
        "tries. Run the job at a time when it is not being written."
    )
