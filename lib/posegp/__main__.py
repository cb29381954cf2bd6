"""`python -m posegp` is the `posegp` command."""

from posegp.cli import main

if __name__ == "__main__":
    main()
