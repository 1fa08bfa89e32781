"""Where instances come from: the bundled tables, users' files, MovieLens releases and made-up families."""
