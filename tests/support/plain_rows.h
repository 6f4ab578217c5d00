/* SPDX-License-Identifier: MIT */

/* What each function in the CPU's table must do, a sample at a time. */
#pragma once

#include "cpu/dsp/dsp.h"

extern const ConvDsp plain_rows;
