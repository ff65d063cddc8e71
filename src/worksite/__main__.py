"""`python -m worksite` is the `worksite` command."""

from worksite.cli.main import main

if __name__ == "__main__":
    main()
