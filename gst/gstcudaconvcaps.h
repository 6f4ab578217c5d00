/* SPDX-License-Identifier: MIT */

/* The size and the interlace mode in caps. */
#pragma once

#include <gst/gst.h>

#include "core/picture/frame.h"

/* `caps` are on a pad of that direction, and the output is `growth` larger than
 * the input. NULL stands for settings that cannot hold.
 *
 * Such settings, and an input too small for them, go with any size. A pipeline
 * then links and starts, and the first frame can say what is wrong. */
GstCaps *gst_cuda_conv_caps_resize (
    const GstCaps *caps, GstPadDirection direction, const ConvSize *growth);

/* Whether the interlace mode, if there is one, keeps both fields in one
 * picture. */
gboolean gst_cuda_conv_caps_hold_whole_frames (const GstCaps *caps);
