"""`python -m mabcs_lib`: rerun the notebooks."""

from .notebook.runner import main

if __name__ == "__main__":
    raise SystemExit(main())
