"""Follows sources to their new names."""

from baserate.config.model import Config
from baserate.store import renaming
from baserate.store.connection import Store
from baserate.store.state import stored_sources


def follow(store: Store, config: Config) -> list[str]:
    """Gives each source the history that it is `renamed_from`. Returns the stored sources left over."""
    stored = stored_sources(store)
    for name, source in config.sources.items():
        if source.renamed_from in stored:
            # Without a column for it, the model is named after its source.
            names_model = not (source.columns.model or source.columns.models)
            renaming.take_over(store, source.renamed_from, name, names_model)
    return [name for name in stored_sources(store) if name not in config.sources]
