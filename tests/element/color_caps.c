/* SPDX-License-Identifier: MIT */

/* Negotiation, where the color step changes the format. */

#include "tests/support/filter.h"

#define VIDEO \
  "video/x-raw,width=16,height=8,framerate=25/1,interlace-mode=progressive,"
#define HDR10 \
  ",mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:10000000:1" \
  ",content-light-level=(string)1000:400"
#define P010 "format=P010_10LE,colorimetry=bt2100-pq,chroma-site=mpeg2"

static const struct {
  const gchar *properties, *in, *downstream, *out;
} cases[] = {
  { "", P010 HDR10, NULL, P010 HDR10 },
  { "sigma=2", P010 HDR10, NULL, P010 HDR10 },
  { "color=luminance", P010 HDR10, NULL, P010 HDR10 },
  { "color=luma", P010 HDR10, "{GRAY8,GRAY16_LE}",
      "format=GRAY16_LE,colorimetry=(string)1:6:14:7" HDR10 },
  { "color=rgby", P010 HDR10, NULL,
      "format=RGBA,colorimetry=(string)1:1:14:7" HDR10 },
  { "color=rg", "format=NV12", "{GRAY16_LE,GRAY8,NV12}", "format=NV12" },
  { "color=rg", "format=NV12,colorimetry=bt709", "{GRAY16_LE,GRAY8}",
      "format=GRAY8,colorimetry=(string)1:3:5:1" },
  { "color=red", "format=BGRx", "GRAY8",
      "format=GRAY8,colorimetry=(string)1:4:7:1" },
  { "color=red", "format=GRAY8", "GRAY16_LE",
      "format=GRAY16_LE,colorimetry=(string)1:4:0:0" },
  { "color=rgby", "format=GBR", "{RGBA,GBR}", "format=GBR" },
  { "color=rgby", "format=GRAY8", NULL,
      "format=RGBA,colorimetry=(string)1:1:0:0" },
  { "color=rgby", "format=I420,colorimetry=bt709", "RGBA,colorimetry=sRGB",
      "format=RGBA,colorimetry=sRGB" },
  { "color=rgby", "format=NV12,colorimetry=bt709", "RGBA64_LE",
      "format=RGBA64_LE,colorimetry=(string)1:1:5:1" },
  { "color=rgby", "format=BGRA", "{RGBA64_LE,BGRA}", "format=BGRA" },
  { "color=rgby", "format=BGRA", "RGBA", NULL },
  { "color=rgby", "format=NV12", "GRAY8", NULL },
  { "color=luma", "format=NV12", "I420", NULL },
  { "sigma=1", "format=NV12", "GRAY8", NULL },
};

static GstCaps *
parse_caps (const gchar *start, const gchar *rest)
{
  g_autofree gchar *text = g_strconcat (start, rest, NULL);

  return gst_caps_from_string (text);
}

GST_START_TEST (output_caps)
{
  g_autoptr (Filter) filter =
      filter_new_on_route_with (cases[__i__].properties);
  g_autoptr (GstCaps) in = parse_caps (VIDEO, cases[__i__].in);
  GstHarness *harness = filter->harness;

  if (cases[__i__].downstream)
    gst_harness_set_sink_caps (
        harness, parse_caps ("video/x-raw,format=", cases[__i__].downstream));

  g_autoptr (GstCaps) possible =
      gst_pad_peer_query_caps (harness->srcpad, NULL);

  assert_equals_int (
      gst_caps_can_intersect (possible, in), cases[__i__].out != NULL);
  if (!cases[__i__].out)
    return;
  fail_unless (gst_video_info_from_caps (&filter->info, in));
  gst_harness_set_src_caps (harness, gst_caps_ref (in));

  g_autoptr (Picture) picture = picture_new_noise (&filter->info, 0, 255);
  g_autoptr (GstBuffer) out = filter_push (filter, picture_to_buffer (picture));
  g_autoptr (GstCaps) found = gst_pad_get_current_caps (harness->sinkpad);
  g_autoptr (GstCaps) expected = parse_caps (VIDEO, cases[__i__].out);

  fail_unless (
      gst_caps_is_equal (found, expected), "%s", gst_caps_to_string (found));
}
GST_END_TEST

GST_START_TEST (upstream_is_not_asked_for_gray_first)
{
  g_autoptr (Filter) filter = filter_new_on_route_with ("color=rg");

  filter_ask_for_format (filter, "GRAY8");

  g_autoptr (GstCaps) choice =
      gst_caps_fixate (gst_pad_peer_query_caps (filter->harness->srcpad, NULL));

  assert_equals_string (
      gst_structure_get_string (gst_caps_get_structure (choice, 0), "format"),
      "RGBA");
}
GST_END_TEST

GST_START_TEST (the_color_changes_while_playing)
{
  static const gchar *const steps[] = { NULL, "rgby", "rg", NULL, "luma",
    "rgby", NULL };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info (layouts[__i__], 33, 20);
  g_autoptr (Kernel) kernel = kernel_new_noise (3, 4);

  kernel->shape = "full";
  for (gsize i = 0; i < 3 * G_N_ELEMENTS (steps); i++) {
    Effect effect = effect_with_color (steps[i % G_N_ELEMENTS (steps)]);

    effect.kernel = i > G_N_ELEMENTS (steps) && i % 2 ? kernel : NULL;
    filter_check (filter, &effect, &info);
  }
  fail_if (filter_pop_message (filter, GST_MESSAGE_WARNING));
}
GST_END_TEST

static void
check_frame (Filter *filter, const Effect *effect, const GstVideoInfo *info)
{
  g_autoptr (Picture) in = picture_new_noise (info, 0, 255);
  g_autoptr (Picture) out = filter_apply (filter, in);

  assert_within_a_code (effect, in, out);
}

GST_START_TEST (a_format_that_downstream_refuses_is_rejected)
{
  static const struct {
    const gchar *first, *gray, *refused, *message;
  } changes[] = {
    { NULL, NULL, "rgby",
        "gives RGBA or RGBA64_LE, which downstream does not take" },
    { "rg", "GRAY8", NULL, "gives NV12, which" },
    { "rgby", NULL, "by", "gives NV12, GRAY8 or GRAY16_LE, which" },
  };
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("NV12", 20, 10);
  g_autoptr (Kernel) kernel = kernel_new_noise (3, 3);
  Effect kept = effect_with_color (changes[__i__].first);
  Effect asked = effect_with_color (changes[__i__].refused);

  kept.format = changes[__i__].gray;
  filter_ask_for_format (filter, reference_format (&kept, &info));
  filter_check (filter, &kept, &info);

  kept.sigma = asked.sigma = 1;
  filter_set_effect (filter, &asked);
  check_frame (filter, &kept, &info);
  check_frame (filter, &kept, &info);
  filter_assert_message (filter, GST_MESSAGE_WARNING, changes[__i__].message);

  /* Later changes apply as usual, of the size too. */
  kernel->shape = "valid";
  kept.kernel = asked.kernel = kernel;
  filter_set_effect (filter, &asked);
  check_frame (filter, &kept, &info);

  filter_ask_for_format (filter, NULL);
  check_frame (filter, &asked, &info);
}
GST_END_TEST

GST_START_TEST (a_color_step_asks_a_gray_upstream_to_choose_anew)
{
  g_autoptr (Filter) filter = filter_new_on_route ();
  const GstVideoInfo info = video_info ("GRAY8", 8, 8);
  const Effect none = effect_with_color (NULL);
  const GstVideoInfo colored = video_info ("I420", 8, 8);
  Effect with_color = effect_with_color ("rg");

  filter_ask_for_format (filter, "GRAY8");
  filter_check (filter, &none, &info);
  filter_upstream_was_asked (filter);
  filter_check (filter, &with_color, &info);
  fail_unless (filter_upstream_was_asked (filter));

  /* Its answer may arrive after the next change. */
  filter_check (filter, &none, &info);
  with_color.format = "GRAY8";
  check_frame (filter, &with_color, &colored);
  filter_assert_message (
      filter, GST_MESSAGE_WARNING, "The color setting gives I420");
}
GST_END_TEST

static Suite *
color_caps_suite (void)
{
  Suite *suite = suite_create ("color_caps");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (tcase, output_caps, 0, G_N_ELEMENTS (cases));
  tcase_add_test (tcase, upstream_is_not_asked_for_gray_first);
  tcase_add_loop_test (tcase, the_color_changes_while_playing, 0, N_LAYOUTS);
  tcase_add_loop_test (
      tcase, a_format_that_downstream_refuses_is_rejected, 0, 3);
  tcase_add_test (tcase, a_color_step_asks_a_gray_upstream_to_choose_anew);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, color_caps_suite);
}
