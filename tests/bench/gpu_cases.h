/* SPDX-License-Identifier: MIT */

/* What bench-gpu runs by default, and the speed that the project aims at. */
#pragma once

#include <glib.h>

typedef enum {
  TARGET_OF_COPY,  /* our time over the copy's is at most the ratio */
  TARGET_OVER_NPP, /* NPP's time over ours is at least the ratio */
} TargetKind;

typedef struct {
  const gchar *name;
  TargetKind kind;
  gdouble ratio;
} Target;

static const Target targets[] = {
  { "RGBA:3840x2160:1", TARGET_OF_COPY, 1.25 },
  { "RGBA:3840x2160:2", TARGET_OF_COPY, 1.15 },
  { "RGBA:3840x2160:4", TARGET_OF_COPY, 1.4 },
  { "RGBA:3840x2160:8", TARGET_OF_COPY, 1.4 },
  { "RGBA:3840x2160:16", TARGET_OF_COPY, 2 },
  { "RGBA:3840x2160:32", TARGET_OF_COPY, 1.8 },
  { "RGBA:3840x2160:250", TARGET_OF_COPY, 1.8 },
  { "NV12:3840x2160:2", TARGET_OF_COPY, 1.4 },
  { "P010_10LE:3840x2160:2", TARGET_OF_COPY, 1.8 },
  { "GRAY8:3840x2160:2", TARGET_OVER_NPP, 10 },
  { "RGBA:3840x2160:dense3", TARGET_OVER_NPP, 2.2 },
  { "RGBA:3840x2160:dense5", TARGET_OVER_NPP, 3 },
  { "RGBA:3840x2160:dense7", TARGET_OVER_NPP, 3.5 },
  { "RGBA:3840x2160:dense15", TARGET_OVER_NPP, 5 },
  { "RGBA:3840x2160:dense31", TARGET_OVER_NPP, 6 },
  { "GRAY8:3840x2160:dense3", TARGET_OVER_NPP, 1.2 },
  { "GRAY8:3840x2160:dense5", TARGET_OVER_NPP, 1.7 },
  { "RGBA/GRAY8:3840x2160:luminance+0", TARGET_OVER_NPP, 1 },
  { "RGBA:3840x2160:rgby+0", TARGET_OF_COPY, 1.3 },
  { "RGBA:3840x2160:luminance+2", TARGET_OF_COPY, 1.5 },
  { "RGBA:3840x2160:-2", TARGET_OF_COPY, 1.5 },
  { "RGBA:3840x2160:2-premultiply", TARGET_OF_COPY, 1.6 },
  { "RGBA:3840x2160:16-premultiply", TARGET_OF_COPY, 3.2 },
  { "NV12:3840x2160:8:outside-figure+16", TARGET_OF_COPY, 4 },
  { "NV12:3840x2160:obscure:inside-diagonal-ellipses", TARGET_OF_COPY, 1.6 },
  { "NV12:3840x2160:obscure:inside-closeup", TARGET_OF_COPY, 2 },
  { "NV12:3840x2160:fill:inside-polygon", TARGET_OF_COPY, 1.6 },
  { "NV12:3840x2160:8:outside-mask", TARGET_OF_COPY, 4.5 },
  { "NV12:3840x2160:17", TARGET_OF_COPY, 2 },
  { "NV12:3840x2160:24", TARGET_OF_COPY, 2 },
  { "NV12:3840x2160:60", TARGET_OF_COPY, 2 },
  { "NV12:3840x2160:-1.5x0.8", TARGET_OF_COPY, 1.25 },
  { "NV12:3840x2160:-30x0.3", TARGET_OF_COPY, 2.5 },
  { "NV12:3840x2160:20x0.4", TARGET_OF_COPY, 2.5 },
  { "NV12:3840x2160:1.4,sobel-magnitude", TARGET_OF_COPY, 3 },
  { "NV12:3840x2160:2,detail", TARGET_OF_COPY, 3 },
  { "NV12:3840x2160:box51", TARGET_OF_COPY, 1.6 },
  { "NV12:3840x2160:disk9", TARGET_OF_COPY, 3.5 },
  { "NV12:3840x2160:rgby+4", TARGET_OF_COPY, 4.5 },
  { "NV12:3840x2160:rgby+32", TARGET_OF_COPY, 4.5 },
  { "NV12:3840x2160:luminance+32", TARGET_OF_COPY, 3 },
  { "NV12:3840x2160:16:inside-diagonal", TARGET_OF_COPY, 2 },
  { "NV12:3840x2160:30:inside-diagonal", TARGET_OF_COPY, 2 },
  { "NV12:3840x2160:24:outside-figure+64", TARGET_OF_COPY, 3.5 },
  { "NV12:3840x2160:24:outside-mask", TARGET_OF_COPY, 3.5 },
  { "P010_10LE:3840x2160:8", TARGET_OF_COPY, 1.5 },
  { "P010_10LE:3840x2160:20", TARGET_OF_COPY, 2.5 },
  { "P010_10LE:3840x2160:60", TARGET_OF_COPY, 2.5 },
  { "P010_10LE:3840x2160:-1.5x0.8", TARGET_OF_COPY, 1.35 },
  { "P010_10LE:3840x2160:sharpen", TARGET_OF_COPY, 1.6 },
  { "P010_10LE:3840x2160:30:inside-diagonal", TARGET_OF_COPY, 2 },
  { "P016_LE:3840x2160:2", TARGET_OF_COPY, 2 },
  { "P016_LE:3840x2160:32", TARGET_OF_COPY, 2.5 },
  { "RGBA:3840x2160:1.4,sobel-magnitude", TARGET_OF_COPY, 3 },
  { "RGBA:3840x2160:rgby+4", TARGET_OF_COPY, 2.5 },
};

/* Other sigmas, sizes and rows, formats, kernels, color steps and regions. */
static const gchar *const other_cases[] = { "RGBA:3840x2160:5",
  "RGBA:3840x2160:12", "RGBA:3840x2160:17", "RGBA:3840x2160:24",
  "RGBA:3840x2160:100", "RGBA:1920x1080:2", "RGBA:1280x720:2",
  "NV12:1920x1080:2", "NV12:1280x720:2", "RGBA:1920x1080:32",
  "NV12:1920x1080:32", "RGBA:1920x1080:dense5", "RGBA:3839x2159:2",
  "RGBA:3839x2159+0:2", "RGBA:3840x2160+4:2", "RGBA:3839x2159+0:32",
  "RGBA:3839x2159+0:dense5", "NV12:3838x2158+6:2", "RGBA:3840x2160:2:wrap",
  "RGBA:3840x2160:2:mirror", "RGBA:3840x2160:2:zero", "RGB:3840x2160:2",
  "RGB:3840x2160:32", "RGB:3840x2160:dense5", "YUY2:3840x2160:2",
  "YUY2:3840x2160:32", "YUY2:3840x2160:dense5", "I420:3840x2160:2",
  "I420_10LE:3840x2160:2", "P010_10LE:3840x2160:32", "RGBA64_LE:3840x2160:2",
  "NV12:3840x2160i:2", "NV12:3840x2160:16", "NV12:3840x2160:20",
  "RGBA:3840x2160:dense7-keep", "RGBA:3840x2160:dense63",
  "RGBA:3840x2160:product15", "RGBA:3840x2160:edges", "NV12:3840x2160:dense3",
  "NV12:3840x2160:dense15", "NV12:3840x2160:rgby+0",
  "NV12/GRAY8:3840x2160:luminance+0", "RGBA/GRAY8:3840x2160:luminance+2",
  "NV12:3840x2160:luminance+2", "NV12:3840x2160:luma+2",
  "RGBA/GRAY8:3840x2160:luminance+edges", "NV12:3840x2160:16:inside20x128",
  "NV12:3840x2160:16:inside20x128+16", "NV12:3840x2160:16:inside5000x16",
  "NV12:3840x2160:16:outside1x1024+64", "RGBA:3840x2160:16:inside20x128",
  "NV12:3840x2160:20:inside20x128", "RGBA:3840x2160:2-translucent",
  "RGBA:3840x2160:8-translucent", "RGBA:3840x2160:32-translucent",
  "RGBA:3840x2160:disk5", "RGBA:3840x2160:disk5-translucent",
  "NV12:3840x2160:8:outside-figure-moving+16",
  "RGBA:3840x2160:8:outside-figure-moving+16",
  "P010_10LE:3840x2160:8:outside-figure-moving+16",
  "NV12:3840x2160:24:outside-figure-moving+64",
  "NV12:3840x2160:obscure:inside20x128-ellipses-moving+16",
  "NV12:3840x2160:pixelate:inside20x128-moving",
  "RGBA:3840x2160:obscure:inside20x128-ellipses", "NV12:3840x2160:obscure",
  "NV12:3840x2160:obscure:outside-mask", "NV12:3840x2160:8:outside-mask-moving",
  NULL };
