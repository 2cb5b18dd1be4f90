"""What a source's classes are, and how its labels spell them."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from baserate.config.fields import Settings, Text, as_text


class ClassSettings(Settings):
    """The keys that give labels their meaning. A change reaches the whole history without a recount."""

    positive: Text | None = None
    classes: list[Annotated[str, BeforeValidator(as_text)]] | None = None
    label_map: dict[Text, Text] = Field(default_factory=dict)
    predicted_map: dict[Text, Text] = Field(default_factory=dict)
    case_sensitive: bool = False
