/* SPDX-License-Identifier: MIT */

/* Driving a backend without the element. */
#pragma once

#include "core/backend.h"
#include "tests/support/picture.h"

void backend_set_blur (
    ConvBackend *backend, const Blur *blur, const GstVideoInfo *info);

/* "tuned", "general" or "mixed". */
const gchar *backend_path (const ConvBackend *backend);

ConvFrame picture_as_frame (const Picture *picture);
