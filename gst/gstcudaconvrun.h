/* SPDX-License-Identifier: MIT */

/* Runs the engine's backend on a buffer: keeps its plan current, and finds each
 * frame's planes for it. */
#pragma once

#include "gst/gstcudaconvengine.h"

/* Filters `in` into `out`. `masks` has a ConvMask for each frame of the buffer,
 * or NULL for all of that frame. The CPU breaks off when the sink pad is
 * flushing. */
GstFlowReturn gst_cuda_conv_run (GstCudaConvEngine *engine,
    const ConvSettings *settings, const GPtrArray *masks, GstBuffer *in,
    GstBuffer *out);
