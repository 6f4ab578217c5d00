#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# What pipelines/gradient.c prints.
#
#   example.sh PROGRAM
set -euo pipefail

diff <("$1") - <<<"0 0 1 1 -1 -1 0 0"
