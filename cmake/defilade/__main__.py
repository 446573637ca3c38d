"""`python -m defilade` is the `defilade` command."""

from defilade.tools.cli import main

if __name__ == "__main__":
    main()
