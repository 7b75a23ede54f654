#!/bin/sh
# Rebuilds the tables in this folder, byte for byte, from their conda-forge
# packages. Needs micromamba.
set -eu
cd "$(dirname "$0")"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# R draws the sample and zlib chooses the compressed bytes, so both are pinned.
micromamba create --quiet --yes --prefix "$scratch/env" \
	--override-channels --channel conda-forge \
	r-base=4.5.3 libzlib=1.3.2 r-nycflights13=1.0.2 r-modeldata=1.5.1
micromamba run --prefix "$scratch/env" Rscript --vanilla export.R "$scratch"
mv "$scratch"/*.csv.gz .
