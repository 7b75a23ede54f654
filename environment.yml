# What the notebooks need besides Go. `go tool tdsnb lab` creates this
# environment, then adds the GoNB kernel and ECharts to it.
name: tdsnb
channels:
  - conda-forge
  - nodefaults
dependencies:
  - jupyterlab >=4.4,<5
  - nbconvert-core >=7.16,<8
  - nodejs >=20 # installs ECharts and draws each chart's static picture
  - gopls # completion and help in cells
