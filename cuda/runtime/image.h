/* SPDX-License-Identifier: MIT */

/* The build turns NAME.cu into `conv_NAME_images`, which has a row for each
 * kernel, and ends with a zeroed one. */
#pragma once

typedef struct {
  const char *kernel; /* its name */
  const void *fatbin; /* its machine code for each card, and its PTX */
} ConvCudaImage;
