"""The interactive shell of `baserate sql`."""

import os
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from baserate.commands.parameters import pairs
from baserate.commands.sql_session import Session, saved_lines
from baserate.commands.terminal import say
from baserate.errors import BaserateError
from baserate.store.file.damage import explaining_damage
from baserate.store.queries.explore import view_columns

_KEYWORDS = ("select", "from", "where", "group by all", "order by", "having", "limit", "describe")
_MACROS = ("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "f1", "mcc")
_HELP = "End SQL with ; or type a saved query's name. Tab completes. Also: .views .queries .quit"


def shell(session: Session, path: Path) -> None:
    """Reads and answers queries until the user quits."""
    views = view_columns(session.store)
    names = {*views, *session.saved, *_KEYWORDS, *(f"{name}_score" for name in _MACROS)}
    names |= {column for columns in views.values() for column in columns}
    prompt: PromptSession[str] = PromptSession(
        history=_history(),
        completer=WordCompleter(sorted(names), ignore_case=True),
        complete_while_typing=False,
    )
    for line in (f"{path} (read-only)", f"Views: {', '.join(views)}", _HELP):
        say(line)
    while True:
        try:
            text = _statement(prompt, session)
            if text in (".quit", ".exit"):
                return
            with explaining_damage(session.store):
                _answer(session, text, views)
        except EOFError:
            return
        except KeyboardInterrupt:
            continue
        except BaserateError as error:
            for line in str(error).splitlines():
                say(line, error=True)


def _statement(prompt: PromptSession[str], session: Session) -> str:
    text = prompt.prompt("baserate> ").strip()
    while text and not (text.endswith(";") or text.startswith(".") or text.split()[0] in session.saved):
        text += "\n" + prompt.prompt("      ... ").rstrip()
    return text


def _answer(session: Session, text: str, views: dict[str, list[str]]) -> None:
    if text.startswith("."):
        listings = {
            ".views": [f"{view}: {', '.join(columns)}" for view, columns in views.items()],
            ".queries": list(saved_lines(session.saved)),
        }
        for line in listings.get(text, [_HELP]):
            say(line)
    elif text and text.split()[0] in session.saved:
        name, *values = text.rstrip(";").split()
        session.answer(name, pairs(values, name))
    elif text:
        session.answer(text, {})


def _history() -> History:
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "baserate"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "sql_history").touch(0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(folder / "sql_history")
