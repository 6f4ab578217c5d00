# SPDX-License-Identifier: MIT
"""What surrounds the filter in each recipe. docs/design.md describes the modules."""
