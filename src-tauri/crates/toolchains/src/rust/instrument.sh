#!/bin/sh
# Cargo starts the compiler through this for members only, so dependencies are not built again.
exec "$@" -C instrument-coverage
