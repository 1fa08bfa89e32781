# The only place where versions are pinned: the Makefile gives pip the lines that have "==".
# Random streams, table layouts and figures depend on them, so run `make refresh` after a change.
name: mabcs
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - numpy==2.4.6
  - scipy==1.17.1
  - numba==0.68.0
  - pandas==3.0.6
  - matplotlib==3.11.2
  - seaborn==0.13.2
  - papermill==2.7.0
  - nbval==0.11.0
  - ruff==0.16.9
  - jupyterlab
  - cloudpickle
  - ipywidgets
  - joblib>=1.5,<1.7
  - jupyter_client>=8.10,<9
  - pooch
  - psutil
  - pyarrow
  - tqdm
  - distributed
  - python-calamine
  - openpyxl
  - latex2mathml
  - markdown-it-py
  - mdit-py-plugins
  - myst-nb
  - sphinx-book-theme
  - hypothesis
  - mypy
  - pytest-xdist
  - pip
  - pip:
      - import-linter>=2.18
      - playwright
      - sphinx-mathjax-offline
      - --editable .
