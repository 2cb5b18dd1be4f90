"""`python -m baserate`."""

from baserate.commands import main

main()
