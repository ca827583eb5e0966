"""`python -m jaxmatch`."""

from jaxmatch.cli import main

main()
