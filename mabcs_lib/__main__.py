"""`python -m mabcs_lib`: rerun the notebooks."""

from .presentation.runner import find_notebook, main, share_out

if __name__ == "__main__":
    raise SystemExit(main())
