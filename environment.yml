# What the notebooks need besides Go. `go tool tdsnb lab` creates this
# environment, then adds the GoNB kernel and ECharts to it. It reads the
# dependencies as a flat list, and takes them from conda-forge alone.
name: tdsnb
channels:
  - conda-forge
dependencies:
  - jupyterlab >=4.4,<5
  - nbconvert-core >=7.16,<8
  - nodejs >=20 # installs ECharts
  - gopls # completion and help in cells
