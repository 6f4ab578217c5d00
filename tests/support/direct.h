/* SPDX-License-Identifier: MIT */

/* Driving a backend without the element. */
#pragma once

#include "core/backend/backend.h"
#include "tests/support/picture.h"

void backend_set_effect (
    ConvBackend *backend, const Effect *effect, const GstVideoInfo *info);

/* Part of the above. `boxes` may be NULL. */
void backend_set_boxes (
    ConvBackend *backend, const Boxes *boxes, const GstVideoInfo *info);

/* A failure ends the program. */
void backend_run_window (ConvBackend *backend, const ConvFrame *in,
    const ConvFrame *out, ConvRect window);
void backend_run_frame (
    ConvBackend *backend, const ConvFrame *in, const ConvFrame *out);

/* Makes the output in windows of that size. */
Picture *backend_run_in_tiles (
    ConvBackend *backend, const Picture *in, gint width, gint height);

/* The same into `out`, which may have another format. Returns that. */
Picture *backend_fill_in_tiles (ConvBackend *backend, const Picture *in,
    Picture *out, gint width, gint height);

/* "tuned", "general" or "mixed", for the components that are no constant. */
const gchar *backend_path (const ConvBackend *backend);

/* Sets the effect for GRAY8 frames, whose plan must be one linear plane
 * operation. The result points into that plan. */
const ConvPlaneOperation *backend_plan_gray (
    ConvBackend *backend, const Effect *effect);

ConvFrame picture_as_frame (const Picture *picture);
