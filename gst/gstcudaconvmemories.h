/* SPDX-License-Identifier: MIT */

/* The kinds of memory in caps: system memory, GStreamer's CUDA memory, and
 * DeepStream's NVMM. Frames can change between the first two. NVMM stays NVMM,
 * since a buffer of another kind cannot hold a batch. */
#pragma once

#include <gst/base/gstbasetransform.h>

/* What works on the frames. */
typedef enum {
  GST_CUDA_CONV_USER_CPU,
  GST_CUDA_CONV_USER_DISCRETE_GPU,
  GST_CUDA_CONV_USER_INTEGRATED_GPU,
} GstCudaConvUser;

#define GST_CUDA_CONV_NO_GPU (-1)

/* `gpu` is a device's id, or GST_CUDA_CONV_NO_GPU. */
GstCudaConvUser gst_cuda_conv_find_user (gint gpu);

/* Whether the first structure is in that memory. `caps` may be NULL. */
gboolean gst_cuda_conv_caps_are_cuda (const GstCaps *caps);
gboolean gst_cuda_conv_caps_are_nvmm (const GstCaps *caps);

/* The same formats and sizes in each kind of memory that this build has, as far
 * as that can hold them. */
GstCaps *gst_cuda_conv_caps_in_all_memories (const GstCaps *caps);

/* The kinds that the other pad can have, best first. */
GstCaps *gst_cuda_conv_caps_transform_memory (
    GstCaps *caps, gboolean with_cuda);

/* What to tell upstream of the `inputs` that the element can take. It hears of
 * a GPU's memory only if downstream names that, or if it has nothing else.
 * NVIDIA's elements take such memory whenever they can, and then videoscale
 * before the element would fail, and filesink after it would write no frames.
 */
GstCaps *gst_cuda_conv_caps_hide_memories (GstBaseTransform *trans,
    GstCaps *inputs, const GstCaps *downstream, gint gpu);
