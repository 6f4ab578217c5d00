/* SPDX-License-Identifier: MIT */

/* Batches of frames in NVMM: their pictures, their buffers and their caps. */

#include "tests/support/batch.h"
#ifdef HAVE_CUDA
#include "tests/support/fake_driver.h"
#endif

#define BATCH 4

static const gchar *const nvmm_formats[] = { "NV12", "P010_10LE", "RGBA",
  "I420", "Y444", "UYVY", "BGRx", "RGB", "BGR", "GRAY8", "GRAY16_LE" };

/* Each frame has other noise. */
static Picture *
make_frame (const GstVideoInfo *info, guint index)
{
  return picture_new_noise (info, 10 * (gint) index, 255 - (gint) index);
}

static GstBuffer *
noisy_batch (const GstVideoInfo *info, guint count, NvBufSurfaceMemType memory)
{
  GstBuffer *batch = batch_new_in (info, count, memory);

  for (guint i = 0; i < count; i++) {
    g_autoptr (Picture) picture = make_frame (info, i);

    batch_write (batch, i, picture);
  }
  return batch;
}

/* The input must be as it was. */
static void
check_frame (const Effect *effect, const GstVideoInfo *info, GstBuffer *in,
    GstBuffer *out, guint index)
{
  const GstVideoInfo out_info = video_info_after (effect, info);
  g_autoptr (Picture) written = make_frame (info, index);
  g_autoptr (Picture) before = batch_read (in, index, info);
  g_autoptr (Picture) after = batch_read (out, index, &out_info);

  fail_unless (pictures_equal (written, before));
  assert_within_a_code (effect, before, after);
}

static void
check_batch (Filter *filter, const Effect *effect, guint count,
    NvBufSurfaceMemType memory)
{
  g_autoptr (GstBuffer) in = noisy_batch (&filter->info, count, memory);

  filter_set_effect (filter, effect);

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  assert_equals_int (batch_peek (out)->numFilled, count);
  assert_equals_int (batch_peek (out)->memType, memory);
  for (guint i = 0; i < count; i++)
    check_frame (effect, &filter->info, in, out, i);
}

static Filter *
nvmm_filter (const gchar *properties, const gchar *format)
{
  Filter *filter = filter_new_on_route_with (properties);
  const GstVideoInfo info = video_info (format, 132, 70);

  filter_set_nvmm (filter, &info);
  return filter;
}

GST_START_TEST (each_frame_of_a_batch_is_right)
{
  g_autoptr (Filter) filter = nvmm_filter ("", nvmm_formats[__i__]);
  const Effect narrow = blur_by_default (2);
  const Effect wide = blur_by_default (20);

  check_batch (filter, &narrow, BATCH, route_memory_type ());
  check_batch (filter, &wide, BATCH, route_memory_type ());
}
GST_END_TEST

GST_START_TEST (each_frame_has_its_own_detections)
{
  g_autoptr (Filter) filter = nvmm_filter ("", nvmm_formats[__i__ % 3]);
  g_autoptr (GstBuffer) in = with_frame_metas (
      noisy_batch (&filter->info, BATCH, route_memory_type ()), BATCH);
  g_autoptr (Boxes) none = boxes_new (__i__ / 3 == 1 ? "outside" : "inside", 4);
  Effect effect =
      __i__ / 3 == 2 ? effect_named ("obscure") : blur_by_default (8);
  Boxes *boxes[BATCH];

  for (gint i = 0; i < BATCH; i++) {
    boxes[i] = boxes_new (none->region, none->feather);
    for (gint k = 0; k < (i + 1) % BATCH; k++) {
      const Box box = { 42 * k + 3 * i, 9 * i + 5 * k, 30 - i, 25 + k };

      add_object (frame_meta (in, i), "face", box);
      boxes_add (boxes[i], box.x, box.y, box.width, box.height);
    }
  }
  effect.boxes = none;
  filter_set_effect (filter, &effect);

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  for (gint i = 0; i < BATCH; i++) {
    effect.boxes = boxes[i];
    check_frame (&effect, &filter->info, in, out, i);
    boxes_free (boxes[i]);
  }
}
GST_END_TEST

GST_START_TEST (the_output_follows_the_batch_size_and_the_memory)
{
  static const NvBufSurfaceMemType kinds[] = { NVBUF_MEM_SYSTEM,
    NVBUF_MEM_CUDA_DEVICE, NVBUF_MEM_CUDA_PINNED, NVBUF_MEM_CUDA_UNIFIED };
  g_autoptr (Filter) filter = nvmm_filter ("", "NV12");
  const Effect blur = blur_by_default (3);

  for (gint i = 0; i < (route_is_cuda () ? 4 : 1); i++) {
    check_batch (filter, &blur, 1, kinds[i]);
    check_batch (filter, &blur, 5, kinds[i]);
  }
}
GST_END_TEST

GST_START_TEST (only_the_filled_surfaces_count)
{
  g_autoptr (Filter) filter = nvmm_filter ("sigma=2", "NV12");
  const Effect blur = blur_by_default (2);

  for (guint filled = BATCH + 1; filled-- > 0;) {
    g_autoptr (GstBuffer) in =
        noisy_batch (&filter->info, BATCH, route_memory_type ());

    batch_peek (in)->numFilled = filled;

    g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

    fail_unless (out != in);
    assert_equals_int (batch_peek (out)->batchSize, BATCH);
    assert_equals_int (batch_peek (out)->numFilled, filled);
    for (guint i = 0; i < filled; i++)
      check_frame (&blur, &filter->info, in, out, i);
  }
}
GST_END_TEST

/* nvstreammux pushes such a buffer when its last source has gone. It is blank,
 * or describes surfaces that have been freed. */
GST_START_TEST (the_muxers_batch_without_sources_is_empty)
{
  g_autoptr (Filter) filter = nvmm_filter (__i__ < 2 ? "sigma=2" : "", "NV12");
  g_autoptr (GstBuffer) in = batch_new (&filter->info, 1);
  GstAllocator *allocator = gst_buffer_peek_memory (in, 0)->allocator;
  const gchar *memory_type = allocator->mem_type;
  NvBufSurface *batch = batch_peek (in);
  const NvBufSurface whole = *batch;
  NvBufSurfaceParams freed = *batch->surfaceList;

  gst_buffer_unref (filter_push (filter, batch_new (&filter->info, 1)));
  nvds_remove_frame_meta_from_batch (
      gst_buffer_get_nvds_batch_meta (in), frame_meta (in, 0));
  allocator->mem_type = "nvstream";
  freed.dataPtr = GSIZE_TO_POINTER (4096);
  batch->surfaceList = &freed;
  if (__i__ > 0)
    *batch = (NvBufSurface) { .surfaceList = &freed };

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  assert_equals_int (batch_peek (out)->numFilled, 0);
  fail_unless (gst_buffer_get_nvds_batch_meta (out));
  *batch = whole;
  allocator->mem_type = memory_type;
}
GST_END_TEST

GST_START_TEST (a_frame_that_the_metadata_leaves_out_is_filtered)
{
  g_autoptr (Filter) filter = nvmm_filter ("sigma=2", "NV12");
  g_autoptr (GstBuffer) in = with_frame_metas (
      noisy_batch (&filter->info, 1, route_memory_type ()), 1);
  const Effect blur = blur_by_default (2);

  nvds_remove_frame_meta_from_batch (
      gst_buffer_get_nvds_batch_meta (in), frame_meta (in, 0));

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  check_frame (&blur, &filter->info, in, out, 0);
}
GST_END_TEST

GST_START_TEST (each_surface_has_its_own_range_and_matrix)
{
  static const struct {
    NvBufSurfaceColorFormat code;
    const gchar *colorimetry;
  } sources[BATCH] = {
    { NVBUF_COLOR_FORMAT_NV12, "bt601" },
    { NVBUF_COLOR_FORMAT_NV12_709, "bt709" },
    { NVBUF_COLOR_FORMAT_NV12_709_ER, "1:3:5:1" },
    { NVBUF_COLOR_FORMAT_NV12_2020, "bt2020" },
  };
  g_autoptr (Filter) filter = nvmm_filter ("color=red", "NV12");
  g_autoptr (GstBuffer) in =
      noisy_batch (&filter->info, BATCH, route_memory_type ());
  const Effect red = effect_with_color ("red");

  for (gint i = 0; i < BATCH; i++)
    batch_peek (in)->surfaceList[i].colorFormat = sources[i].code;

  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  for (gint i = 0; i < BATCH; i++) {
    GstVideoInfo info = filter->info;

    gst_video_colorimetry_from_string (
        &info.colorimetry, sources[i].colorimetry);
    assert_equals_int (
        batch_peek (out)->surfaceList[i].colorFormat, sources[i].code);
    check_frame (&red, &info, in, out, i);
  }
}
GST_END_TEST

GST_START_TEST (the_output_may_change_its_format_and_size)
{
  g_autoptr (Filter) filter = nvmm_filter ("", "NV12");
  g_autoptr (Kernel) kernel = kernel_new_box (4);
  const Effect maps = effect_with_color ("rgby");
  const Effect smaller = effect_with_kernel (kernel);
  Effect gray = effect_with_color ("luminance");

  kernel->shape = "valid";
  check_batch (filter, &smaller, 2, route_memory_type ());
  check_batch (filter, &maps, 2, route_memory_type ());
  gray.format = "GRAY8";
  gst_harness_set_sink_caps_str (filter->harness, NVMM_CAPS ", format=GRAY8");
  check_batch (filter, &gray, 2, route_memory_type ());
}
GST_END_TEST

GST_START_TEST (a_batch_that_needs_nothing_is_forwarded)
{
  g_autoptr (Filter) filter =
      nvmm_filter (__i__ ? "sigma=2 region=inside" : "", "NV12");
  g_autoptr (GstBuffer) in = batch_new (&filter->info, BATCH);
  g_autoptr (GstBuffer) out = filter_push (filter, gst_buffer_ref (in));

  fail_unless (out == in);
}
GST_END_TEST

GST_START_TEST (an_output_holds_its_input_but_a_copy_does_not)
{
  g_autoptr (Filter) filter = nvmm_filter ("sigma=2", "NV12");
  g_autoptr (GstBuffer) in = batch_new (&filter->info, 1);
  g_autoptr (GstBuffer) converted = gst_buffer_new ();
  GstBuffer *out = filter_push (filter, gst_buffer_ref (in));
  gconstpointer pixels = batch_peek (out)->surfaceList->dataPtr;

  gst_buffer_copy_into (converted, out, GST_BUFFER_COPY_METADATA, 0, -1);
  ASSERT_BUFFER_REFCOUNT (in, "input", 2);
  gst_buffer_unref (out);
  ASSERT_BUFFER_REFCOUNT (in, "input", 1);

  g_autoptr (GstBuffer) next = filter_push (filter, gst_buffer_ref (in));

  fail_unless (batch_peek (next)->surfaceList->dataPtr == pixels);
  assert_equals_int (
      gst_buffer_get_n_meta (next, nvds_meta_api_get_type ()), 1);
}
GST_END_TEST

static void
assert_refused (Filter *filter, GstBuffer *in, const gchar *cause)
{
  assert_equals_int (
      gst_harness_push (filter->harness, gst_buffer_ref (in)), GST_FLOW_ERROR);
  filter_assert_message (filter, GST_MESSAGE_ERROR, cause);
  assert_equals_int (gst_harness_buffers_in_queue (filter->harness), 0);
}

#define IN_BATCH(member) FALSE, G_STRUCT_OFFSET (NvBufSurface, member)
#define IN_SURFACE(member) TRUE, G_STRUCT_OFFSET (NvBufSurfaceParams, member)

static const struct {
  gboolean is_in_surface;
  gint offset; /* of a member of 32 bits */
  guint32 value;
  const gchar *cause;
} refusals[] = {
  { IN_SURFACE (layout), NVBUF_LAYOUT_BLOCK_LINEAR,
      "surface 1 is block-linear. Put nvvideoconvert before the element, with bl-output=false" },
  { IN_BATCH (memType), NVBUF_MEM_SURFACE_ARRAY, "Put nvvideoconvert before" },
  { IN_BATCH (memType), NVBUF_MEM_HANDLE, "Put nvvideoconvert before" },
  { IN_SURFACE (colorFormat), NVBUF_COLOR_FORMAT_NV21, "the caps say NV12" },
  { IN_SURFACE (colorFormat), NVBUF_COLOR_FORMAT_RGBA, "the caps say NV12" },
  { IN_SURFACE (width), 64, "surface 1 is 64x70, but the caps say 132x70" },
  { IN_SURFACE (planeParams.pitch[1]), 100, "no room for its plane 1" },
  { IN_SURFACE (planeParams.offset[1]), G_MAXUINT32,
      "no room for its plane 1" },
  { IN_SURFACE (planeParams.num_planes), 1, "no room for its plane 1" },
  { IN_SURFACE (dataSize), 1000, "no room for its plane 0" },
  { IN_BATCH (numFilled), 3, "holds no NvBufSurface" },
  { IN_BATCH (batchSize), 1025, "holds no NvBufSurface of 1 to 1024 frames" },
};

GST_START_TEST (a_batch_that_cannot_be_used_is_an_error)
{
  g_autoptr (Filter) filter = nvmm_filter ("sigma=2", "NV12");
  g_autoptr (GstBuffer) in = batch_new (&filter->info, 2);
  NvBufSurface *batch = batch_peek (in);
  guint32 *member = G_STRUCT_MEMBER_P (
      refusals[__i__].is_in_surface ? (gpointer) &batch->surfaceList[1] : batch,
      refusals[__i__].offset);
  const guint32 good = *member;

  *member = refusals[__i__].value;
  assert_refused (filter, in, refusals[__i__].cause);
  *member = good;
}
GST_END_TEST

GST_START_TEST (a_buffer_without_surfaces_is_an_error)
{
  g_autoptr (Filter) filter = nvmm_filter ("sigma=2", "NV12");
  g_autoptr (GstBuffer) in =
      gst_buffer_new_allocate (NULL, 4 + 400 * __i__, NULL);

  gst_buffer_memset (in, 0, 0, -1);
  assert_refused (filter, in, "holds no NvBufSurface");
}
GST_END_TEST

/* Started, with caps of NV12. */
static Filter *
filter_for_nvmm (const gchar *properties)
{
  Filter *filter = filter_new (properties);
  const GstVideoInfo info = video_info ("NV12", 64, 48);

  filter_start (filter);
  filter_set_nvmm (filter, &info);
  return filter;
}

/* Refuses a batch in system memory that claims to be elsewhere. */
static void
assert_refused_in (const gchar *properties, NvBufSurfaceMemType memory,
    guint gpu, const gchar *cause)
{
  g_autoptr (Filter) filter = filter_for_nvmm (properties);
  g_autoptr (GstBuffer) in = batch_new_in (&filter->info, 1, NVBUF_MEM_SYSTEM);

  batch_peek (in)->memType = memory;
  batch_peek (in)->gpuId = gpu;
  assert_refused (filter, in, cause);
  batch_peek (in)->memType = NVBUF_MEM_SYSTEM;
  batch_peek (in)->gpuId = 0;
}

GST_START_TEST (the_cpu_says_how_to_get_frames_from_the_gpu)
{
  assert_refused_in ("backend=cpu sigma=2", NVBUF_MEM_CUDA_DEVICE, 0,
      "Put nvvideoconvert before the element, with the caps video/x-raw");
}
GST_END_TEST

#define BOTH NVMM_CAPS "; video/x-raw"

static gboolean
offers_nvmm (
    const gchar *properties, const gchar *upstream, const gchar *downstream)
{
  g_autoptr (Filter) filter = filter_new (properties);
  g_autoptr (GstCaps) made = gst_caps_from_string (upstream);
  g_autoptr (GstCaps) nvmm = gst_caps_from_string (NVMM_CAPS);

  filter_start (filter);
  filter_answer_upstream_caps (filter, made);
  gst_harness_set_sink_caps_str (filter->harness, downstream);

  g_autoptr (GstCaps) offer =
      gst_pad_peer_query_caps (filter->harness->srcpad, NULL);

  return gst_caps_can_intersect (offer, nvmm);
}

GST_START_TEST (the_cpu_takes_nvmm_only_as_a_last_resort)
{
  fail_if (offers_nvmm ("backend=cpu", BOTH, BOTH));
  fail_unless (offers_nvmm ("backend=cpu", NVMM_CAPS, BOTH));
}
GST_END_TEST

#ifdef HAVE_CUDA

GST_START_TEST (nvmm_is_offered_where_downstream_names_it)
{
  fail_unless (offers_nvmm ("", BOTH, BOTH));
  fail_unless (offers_nvmm ("", NVMM_CAPS, "ANY"));
  fail_if (offers_nvmm ("", BOTH, "ANY"));
  fail_if (offers_nvmm ("", BOTH, "video/x-raw"));
}
GST_END_TEST

GST_START_TEST (a_jetson_prefers_system_memory_and_names_the_setting)
{
  static const gchar setting[] =
      "Put nvvideoconvert before the element, with nvbuf-memory-type=nvbuf-mem-cuda-device";

  fake_driver.is_integrated = TRUE;
  fail_if (offers_nvmm ("", BOTH, BOTH));
  assert_refused_in ("sigma=2", NVBUF_MEM_DEFAULT, 0, setting);
  assert_refused_in ("sigma=2", NVBUF_MEM_SURFACE_ARRAY, 0, setting);
}
GST_END_TEST

GST_START_TEST (the_element_moves_to_the_gpu_of_the_batch)
{
  fake_driver.devices = 2;
  assert_refused_in ("sigma=2 cuda-device-id=0", NVBUF_MEM_CUDA_DEVICE, 1,
      "it is on GPU 1, but cuda-device-id is 0");
  assert_refused_in (
      "sigma=2", NVBUF_MEM_CUDA_DEVICE, 2, "there is no device 2");

  g_autoptr (Filter) filter = filter_for_nvmm ("sigma=2");
  GstBuffer *in = batch_new_in (&filter->info, 1, NVBUF_MEM_SYSTEM);

  batch_peek (in)->gpuId = 1;

  g_autoptr (GstBuffer) out = filter_push (filter, in);

  assert_equals_int (fake_driver.last_device, 1);
  assert_equals_int (batch_peek (out)->gpuId, 1);
}
GST_END_TEST

#endif

static Suite *
surfaces_suite (void)
{
  Suite *suite = suite_create ("surfaces");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (
      tcase, each_frame_of_a_batch_is_right, 0, G_N_ELEMENTS (nvmm_formats));
  tcase_add_loop_test (tcase, each_frame_has_its_own_detections, 0, 9);
  tcase_add_test (tcase, the_output_follows_the_batch_size_and_the_memory);
  tcase_add_test (tcase, only_the_filled_surfaces_count);
  tcase_add_loop_test (tcase, the_muxers_batch_without_sources_is_empty, 0, 3);
  tcase_add_test (tcase, a_frame_that_the_metadata_leaves_out_is_filtered);
  tcase_add_test (tcase, each_surface_has_its_own_range_and_matrix);
  tcase_add_test (tcase, the_output_may_change_its_format_and_size);
  tcase_add_loop_test (tcase, a_batch_that_needs_nothing_is_forwarded, 0, 2);
  tcase_add_test (tcase, an_output_holds_its_input_but_a_copy_does_not);
  tcase_add_loop_test (tcase, a_batch_that_cannot_be_used_is_an_error, 0,
      G_N_ELEMENTS (refusals));
  tcase_add_loop_test (tcase, a_buffer_without_surfaces_is_an_error, 0, 2);
  tcase_add_test (tcase, the_cpu_says_how_to_get_frames_from_the_gpu);
  tcase_add_test (tcase, the_cpu_takes_nvmm_only_as_a_last_resort);
#ifdef HAVE_CUDA
  if (route_is_cuda ())
    return suite;
  tcase = suite_add_case (suite, "cards");
  tcase_add_checked_fixture (tcase, fake_driver_install, fake_driver_remove);
  tcase_add_test (tcase, nvmm_is_offered_where_downstream_names_it);
  tcase_add_test (tcase, a_jetson_prefers_system_memory_and_names_the_setting);
  tcase_add_test (tcase, the_element_moves_to_the_gpu_of_the_batch);
#endif
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, surfaces_suite);
}
