"""`python -m mabcs_lib.book`: refresh the committed outputs, or build the book."""

from .presentation.book import export_html, main, refresh

if __name__ == "__main__":
    main()
