"""Who gets the report, and through what."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from baserate import formatting as fmt
from baserate.config.fields import Number, RelativePath, Secret, Settings, Text, as_list

_ADDRESS = re.compile(r"(?:[^<>\r\n]*<[^\s<>@,]+@[^\s<>@,]+>|[^\s<>@,]+@[^\s<>@,]+)")


def _address(text: str) -> str:
    if not _ADDRESS.fullmatch(text.strip()):
        raise ValueError(f"{fmt.quoted(text)} is not one mail address. Write a list: [a@example.com, ...].")
    return text.strip()


Address = Annotated[str, AfterValidator(_address)]
Addresses = Annotated[list[Address], BeforeValidator(as_list)]
When = Literal["always", "findings", "changes"]


class EmailSettings(Settings):
    """The keys under `email`: the mail server and the recipients."""

    host: Text
    port: int = Field(587, ge=1, le=65535)
    security: Literal["starttls", "tls", "none"] = "starttls"
    ca_file: RelativePath | None = None
    username: Text | None = None
    password: Secret | None = None
    timeout_seconds: Number = Field(30, gt=0, le=3600)
    sender: Address = Field(alias="from")
    to: Addresses = Field(default_factory=list)
    when: When = "always"

    @model_validator(mode="after")
    def _login_is_whole(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("a login needs both `username` and `password`. Add the other, or remove both.")
        return self
