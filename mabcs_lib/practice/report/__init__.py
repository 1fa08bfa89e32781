"""The parts of notebook 16's page, for a reader who knows no statistics. Each function takes a `Switch`."""

from .exhibits import answer, categories, figure, next_run, scores
from .steps import next_step
from .switch import Switch
from .wording import about_categories, about_figure, caveats, details
