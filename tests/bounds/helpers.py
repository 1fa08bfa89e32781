"""Set-up that the tests of this folder share."""

import mabcs_lib as mabcs

MOVIELENS, GOODREADS = mabcs.load_instance("movielens"), mabcs.load_instance("goodreads")
ADVENTURE, WAR = (mabcs.KnownReference(MOVIELENS.names[position]) for position in (10, 13))
