"""The constants that our two policies share with their theorems."""

GROWTH = 20  # A block adds a twentieth to the arm's pulls.
LEAST_PRICE = 0.01  # To CS-IMED no pull is free, and no saving is nothing.
