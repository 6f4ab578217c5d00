/* SPDX-License-Identifier: MIT */

/* Each function in the CPU's table, in each instruction set that the processor
 * has, against its plain version. Both get the same random arguments, which
 * are mostly such that every order of the sums is exact. */

#include "core/general/bind.h"
#include "tests/support/direct.h"
#include "tests/support/plain_rows.h"
#include "tests/support/suite.h"

#define TRIALS 120
#define MOST_TAPS 20

/* One call. */
typedef struct {
  const ConvDsp *dsp;
  GRand *rand;
  gint count;
  GPtrArray *memory;
  GArray *results; /* of gdouble */
} Trial;

static gint
draw (const Trial *t, gint least, gint most)
{
  return g_rand_int_range (t->rand, least, most + 1);
}

/* No longer than that, so that a sanitizer sees what passes its end. */
static gpointer
new_bytes (const Trial *t, gint64 count)
{
  guint8 *bytes = g_malloc ((guint) count);

  for (gint i = 0; i < count; i++)
    bytes[i] = draw (t, 0, G_MAXUINT8);
  g_ptr_array_add (t->memory, bytes);
  return bytes;
}

/* Multiples of `unit`, with room for whole vectors. */
static gfloat *
new_floats (const Trial *t, gint count, gint least, gint most, gfloat unit)
{
  gfloat *floats = g_new (gfloat, count + CONV_ROW_OVERRUN);

  for (gint i = 0; i < count + CONV_ROW_OVERRUN; i++)
    floats[i] = (gfloat) draw (t, least, most) * unit;
  g_ptr_array_add (t->memory, floats);
  return floats;
}

static gfloat *
new_row (const Trial *t, gint count)
{
  return new_floats (t, count, -99, 99, 0.25F);
}

static ConvInt16x2 *
new_pairs (const Trial *t, gint count)
{
  gint16 *words = new_bytes (t, 4L * (count + CONV_INT16_BLOCK));

  for (gint i = 0; i < 2 * (count + CONV_INT16_BLOCK); i++)
    words[i] /= 16;
  return (ConvInt16x2 *) words;
}

static void
record (const Trial *t, gdouble value)
{
  g_array_append_val (t->results, value);
}

static void
record_floats (const Trial *t, const gfloat *floats, gint count)
{
  for (gint i = 0; i < count; i++)
    record (t, floats[i]);
}

static void
record_bytes (const Trial *t, gconstpointer bytes, gint64 count)
{
  for (gint i = 0; i < count; i++)
    record (t, ((const guint8 *) bytes)[i]);
}

static ConvCoding
draw_coding (const Trial *t, gint most_bits)
{
  const gint bits = 2 * draw (t, 4, most_bits / 2);

  return (ConvCoding) { bits > 8 ? CONV_SAMPLE_U16 : CONV_SAMPLE_U8,
    bits > 8 && one_in (t->rand, 2) ? 16 - bits : 0, .max = (1 << bits) - 1 };
}

static gpointer
new_numbers (const Trial *t, ConvNumber number, gint count)
{
  if (number == CONV_NUMBER_FLOAT32)
    return new_row (t, count);

  gpointer numbers = new_bytes (
      t, (gint64) conv_number_bytes (number) * (count + CONV_ROW_OVERRUN));

  for (gint i = 0; number == CONV_NUMBER_FLOAT64 && i < count; i++)
    ((gdouble *) numbers)[i] = draw (t, 1, 1 << 20);
  return numbers;
}

static void
call_mac (const Trial *t, ConvNumber number)
{
  const gint n_taps = draw (t, 1, MOST_TAPS);
  const guint8 *line = new_numbers (t, number, t->count + n_taps);
  gconstpointer taps = new_numbers (t, number, n_taps);
  gpointer out = new_numbers (t, number, t->count);
  gconstpointer sources[MOST_TAPS];

  for (gint i = 0; i < n_taps; i++)
    sources[i] =
        line + (gint64) draw (t, 0, n_taps) * conv_number_bytes (number);
  t->dsp->mac[number](
      out, sources, taps, n_taps, t->count, one_in (t->rand, 2));
  if (number == CONV_NUMBER_FLOAT32)
    record_floats (t, out, t->count);
  else
    record_bytes (t, out, (gint64) t->count * conv_number_bytes (number));
}

static void
call_mac_float32 (const Trial *t)
{
  call_mac (t, CONV_NUMBER_FLOAT32);
}

static void
call_mac_float64 (const Trial *t)
{
  call_mac (t, CONV_NUMBER_FLOAT64);
}

static void
call_mac_int32 (const Trial *t)
{
  call_mac (t, CONV_NUMBER_INT32);
}

static void
call_mac_int64 (const Trial *t)
{
  call_mac (t, CONV_NUMBER_INT64);
}

static void
call_mac_pixels (const Trial *t)
{
  const gint n_taps = draw (t, 1, 2 * MOST_TAPS);
  const gfloat *line = new_row (t, 4 * (t->count + n_taps - 1));
  const gfloat *taps = new_row (t, n_taps);
  gfloat *out = new_row (t, 4 * t->count);

  t->dsp->mac_pixels (out, line, taps, n_taps, t->count);
  record_floats (t, out, 4 * t->count);
}

static void
call_spread_runs (const Trial *t)
{
  ConvRunTap taps[MOST_TAPS];
  ConvRunRow rows[5];
  const gint pitch = t->count + CONV_ROW_OVERRUN;
  gfloat *out = new_row (t, 3 * pitch);
  const gint first_row = draw (t, 0, 2);
  ConvRunSpread spread = { rows, G_N_ELEMENTS (rows), taps,
    .first_row = first_row, .end_row = first_row + 3, .out = out + 2L * pitch,
    .pitch = pitch };

  for (gint i = 0; i < 4; i++)
    spread.levels[i] = new_row (t, t->count + 9);
  for (gint i = 0; i < MOST_TAPS; i++)
    taps[i] = (ConvRunTap) { draw (t, 0, 9), i % 4, (gfloat) (i - 7) };
  for (gint i = 0; i < spread.n_rows; i++)
    rows[i] =
        (ConvRunRow) { 2 * i % 5, i == 0 || one_in (t->rand, 3), 4 * i, i % 5 };
  t->dsp->spread_runs (&spread, t->count);
  for (gint64 i = 0; i < 3; i++)
    record_floats (t, out + i * pitch, t->count);
}

static void
call_mix_rows (const Trial *t)
{
  const gfloat *in[MOST_TAPS];
  static const gint counts[] = { 1, 2, 4, 6 };
  ConvRowMix mix = { .n_out = counts[draw (t, 0, 3)], .in = in };

  mix.n_fresh = draw (t, 0, mix.n_out);
  mix.n_in = draw (t, 1, MOST_TAPS);
  mix.taps_step = draw (t, 1, 16);
  mix.taps = new_row (t, mix.n_in * mix.taps_step);
  for (gint i = 0; i < mix.n_in; i++)
    in[i] = new_row (t, t->count);
  for (gint i = 0; i < mix.n_out; i++)
    mix.out[i] = new_row (t, t->count);
  t->dsp->mix_rows (&mix, t->count);
  for (gint i = 0; i < mix.n_out; i++)
    record_floats (t, mix.out[i], t->count);
}

static void
call_regroup (const Trial *t, void (*regroup) (const ConvPhases *, gint))
{
  ConvPhases row = { .pitch = t->count + CONV_ROW_OVERRUN,
    .cell = 1 << draw (t, 0, 4) };

  row.samples = new_row (t, (gint) row.pitch * row.cell);
  row.phases = new_row (t, (gint) row.pitch * row.cell);
  regroup (&row, t->count);
  record_floats (t, row.samples, t->count * row.cell);
  for (gint i = 0; i < row.cell; i++)
    record_floats (t, row.phases + i * row.pitch, t->count);
}

static void
call_split_phases (const Trial *t)
{
  call_regroup (t, t->dsp->split_phases);
}

static void
call_join_phases (const Trial *t)
{
  call_regroup (t, t->dsp->join_phases);
}

static gint64
count_bytes (const Trial *t, const ConvCoding *coding)
{
  return (gint64) t->count * conv_sample_bytes (coding);
}

static void
call_widen (const Trial *t)
{
  const ConvCoding coding = draw_coding (t, 16);
  gfloat *out = new_row (t, t->count);

  t->dsp->widen (
      out, new_bytes (t, count_bytes (t, &coding)), &coding, t->count);
  record_floats (t, out, t->count);
}

static void
call_respond (const Trial *t)
{
  gfloat *sums = new_row (t, t->count);
  const gfloat *cross = one_in (t->rand, 2) ? new_row (t, t->count) : NULL;
  const ConvRowResponse response = { { -3, 0, 0.5F, 8 }, { 1, -1, -1, 1 } };

  t->dsp->respond (sums, cross, &response, t->count);
  record_floats (t, sums, t->count);
}

/* With ties, and values beyond both ends. The last byte must stay. */
static void
call_rounding (const Trial *t,
    void (*round) (guint8 *, const gfloat *, const ConvRowScale *, gint))
{
  const ConvRowScale scale = { { 1, -1, 2, 0.5F }, { 0, 200, -0.25F, 16 },
    draw_coding (t, 16) };
  const gfloat *in =
      new_floats (t, t->count, -999, 8 * scale.coding.max, 0.125F);
  const gint64 bytes = count_bytes (t, &scale.coding) + 1;
  guint8 *out = new_bytes (t, bytes);

  round (out, in, &scale, t->count);
  record_bytes (t, out, bytes);
}

static void
call_narrow (const Trial *t)
{
  call_rounding (t, t->dsp->narrow);
}

static void
call_residuals (const Trial *t)
{
  call_rounding (t, t->dsp->residuals);
}

static void
call_merge (const Trial *t)
{
  const gint64 bytes = 4L * t->count;
  guint8 *out = new_bytes (t, bytes + 1);
  const guint8 *in = new_bytes (t, bytes);
  const guint8 *kept = new_bytes (t, bytes);

  t->dsp->merge (out, in, kept, draw (t, 0, 3), t->count);
  record_bytes (t, out, bytes + 1);
}

static void
call_weigh (const Trial *t)
{
  const ConvRowWeights weights = { draw (t, 0, 3), 0.5F, { 0, 16, 128, 127 } };
  gfloat *out = new_row (t, 4 * t->count);

  t->dsp->weigh (out, new_bytes (t, 4L * t->count), &weights, t->count);
  record_floats (t, out, 4 * t->count);
}

static void
call_divide (const Trial *t)
{
  gfloat *sums = new_floats (t, 4 * t->count, 0, 3, 0.75F);

  t->dsp->divide (sums, draw (t, 0, 3), t->count);
  record_floats (t, sums, 4 * t->count);
}

/* A single byte differs, since noise would give every note. */
static void
call_note_alpha (const Trial *t)
{
  const gint words = draw (t, 1, 2);
  const gint bytes = 4 * words * t->count;
  guint8 *in = new_bytes (t, bytes);

  memset (in, one_in (t->rand, 2) ? 0 : G_MAXUINT8, bytes);
  for (gint i = 0; i < 4 * words; i++) {
    const gint at =
        4 * words * (i % 2 ? t->count - 1 : draw (t, 0, t->count - 1)) + i;

    in[at] ^= 1;
    record (t,
        t->dsp->note_alpha (
            in, words, words == 2 ? 0xffff0000 : 0xff, t->count));
    in[at] ^= 1;
  }
}

/* An operation of any format, color and weight, and a run in it. */
typedef struct {
  ConvBackend *backend;
  const ConvOperation *op;
  Picture *in, *out;
  ConvRect run;
} Scene;

static void
scene_clear (Scene *scene)
{
  conv_backend_free (scene->backend);
  picture_free (scene->in);
  picture_free (scene->out);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, scene_clear)

static Scene
draw_scene (const Trial *t)
{
  const GstVideoInfo info =
      video_info (formats[draw (t, 0, N_FORMATS - 1)], t->count, 3);
  Scene scene = { route_backend_new (1),
    .in = picture_new_noise (&info, 0, 255) };
  Effect effect =
      one_in (t->rand, 2) ? blur_by_default (1) : blur_with_sigma (1);

  if (one_in (t->rand, 2))
    random_add_color (t->rand, &effect);
  backend_set_effect (scene.backend, &effect, &info);

  const GstVideoInfo out = video_info_after (&effect, &info);
  const ConvPlan *plan = scene.backend->plan;

  scene.out = picture_new (&out);
  scene.op = &plan->operations[draw (t, 0, plan->n_operations - 1)];
  scene.run.x = draw (t, 0, scene.op->out.width / 4);
  scene.run.y = draw (t, 0, scene.op->out.height - 1);
  scene.run.width = scene.op->out.width - scene.run.x;
  if (one_in (t->rand, 2))
    scene.run.width = draw (t, 1, scene.run.width);
  return scene;
}

static void
call_load (const Trial *t)
{
  g_auto (Scene) scene = draw_scene (t);
  const ConvFrame frame = picture_as_frame (scene.in);
  ConvLoad loads[CONV_MAX_CHANNELS];
  ConvLoadRow row = { loads, scene.op->n_computed, scene.run.x, scene.run.y };

  for (gint i = 0; i < row.n_loads; i++) {
    loads[i] =
        conv_load_bind (scene.backend->plan, &scene.op->channels[i], &frame);
    row.regions[i] = one_in (t->rand, 2) ? new_row (t, scene.run.width) : NULL;
    row.out[i] = new_row (t, scene.run.width);
  }
  t->dsp->load (&row, scene.run.width);
  for (gint i = 0; i < row.n_loads; i++)
    record_floats (t, row.out[i], scene.run.width);
}

static ConvStoreValues
draw_values (const Trial *t, ConvStore *store, gint count)
{
  ConvStoreValues values = { new_floats (
      t, count, -999, 8 * store->views[0].coding.max, 0.125F) };

  store->finish = (ConvFinish) { draw (t, 0, 1), 0.5F, 2.25F };
  if (one_in (t->rand, 3))
    values.weight = new_floats (t, count, -1, 2, 0.5F);
  if (one_in (t->rand, 6)) {
    store->finish = (ConvFinish) { CONV_RESPONSE_MAGNITUDE, 4, 0 };
    values.in = new_row (t, count);
    values.cross = new_row (t, count);
  }
  return values;
}

/* Only the first byte of a residual counts, so the others start as 0. */
static void
call_store (const Trial *t)
{
  g_auto (Scene) scene = draw_scene (t);
  const GstVideoInfo *info = &scene.out->frame.info;
  ConvFrame frame = picture_as_frame (scene.out);
  g_autofree guint8 *residuals = g_malloc0 (info->size);
  const gboolean has_residuals = one_in (t->rand, 3);
  ConvStore stores[CONV_MAX_CHANNELS];
  ConvStoreRow row = { stores, scene.op->n_channels, scene.run.x, scene.run.y };

  for (gint i = 0; has_residuals && i < CONV_MAX_PLANES; i++)
    frame.to_residual[i] =
        (gint64) ((guintptr) residuals - (guintptr) frame.data[0]);
  for (gint i = 0; i < row.n_stores; i++) {
    stores[i] =
        conv_store_bind (scene.backend->plan, &scene.op->channels[i], &frame);
    if (i < scene.op->n_computed)
      row.values[i] = draw_values (t, &stores[i], scene.run.width);
  }
  t->dsp->store (&row, scene.run.width);
  record_bytes (t, frame.data[0], (gint64) info->size);
  record_bytes (t, residuals, (gint64) info->size);
}

static void
call_paint (const Trial *t)
{
  ConvPaintRow row = { .share = 0.25F, .coding = draw_coding (t, 16) };
  const gint64 bytes = count_bytes (t, &row.coding) + 1;
  guint8 *out = new_bytes (t, bytes);

  row.upper = new_floats (t, t->count, 0, row.coding.max, 1);
  row.lower = new_floats (t, t->count, 0, row.coding.max, 1);
  row.weights =
      one_in (t->rand, 2) ? new_floats (t, t->count, 0, 4, 0.25F) : NULL;
  t->dsp->paint (out, &row, t->count);
  record_bytes (t, out, bytes);
}

static void
call_interleave (const Trial *t)
{
  const ConvCoding coding = draw_coding (t, 14);
  ConvInt16x2 *out = new_pairs (t, t->count);
  const guint8 *rows[2];

  for (gint i = 0; i < 2; i++)
    rows[i] = new_bytes (t, count_bytes (t, &coding));
  t->dsp->interleave (out, rows, &coding, t->count);
  record_bytes (t, out, 4L * t->count);
}

static void
call_mac_lines (const Trial *t)
{
  ConvRowPass pass = { new_pairs (t, MOST_TAPS) };
  ConvInt16x2 *out = new_pairs (t, t->count);
  ConvInt16x2 *lines[2];

  pass.count = draw (t, 1, MOST_TAPS);
  pass.step = 2 * draw (t, 1, 4);
  pass.shift = draw (t, 1, 16);
  for (gint i = 0; i < 2; i++)
    lines[i] = new_pairs (t, t->count + pass.count * pass.step);
  t->dsp->mac_lines (out, lines, &pass, t->count);
  record_bytes (t, out, 4L * t->count);
}

static void
call_mac_ring (const Trial *t)
{
  const ConvInt16x2 *taps = new_pairs (t, 2 * MOST_TAPS);
  ConvInt16Term terms[MOST_TAPS];
  const ConvRingPass pass = { terms, draw (t, 0, MOST_TAPS), 0.125F };
  gpointer ring[2];
  gfloat *out[2];

  for (gint i = 0; i < 2; i++) {
    ring[i] = new_pairs (t, t->count + 9);
    out[i] = new_row (t, t->count + CONV_INT16_BLOCK);
  }
  for (gint i = 0; i < pass.count; i++)
    terms[i] =
        (ConvInt16Term) { i % 2, draw (t, 0, 9), taps[i], taps[MOST_TAPS + i] };
  t->dsp->mac_ring (out, ring, &pass, t->count);
  for (gint i = 0; i < 2; i++)
    record_floats (t, out[i], t->count);
}

typedef struct {
  const gchar *name;
  gsize member;
  void (*call) (const Trial *t);
  /* As a share of the value plus 1, where a compiler may fuse the plain one. */
  gdouble tolerance;
} Function;

#define MEMBER(name) #name, offsetof (ConvDsp, name)
#define FUNCTION(name) MEMBER (name), call_##name

static const Function functions[] = {
  { MEMBER (mac[CONV_NUMBER_FLOAT32]), call_mac_float32 },
  { MEMBER (mac[CONV_NUMBER_FLOAT64]), call_mac_float64 },
  { MEMBER (mac[CONV_NUMBER_INT32]), call_mac_int32 },
  { MEMBER (mac[CONV_NUMBER_INT64]), call_mac_int64 },
  { FUNCTION (mac_pixels) },
  { FUNCTION (spread_runs) },
  { FUNCTION (mix_rows) },
  { FUNCTION (split_phases) },
  { FUNCTION (join_phases) },
  { FUNCTION (widen) },
  { FUNCTION (respond) },
  { FUNCTION (narrow) },
  { FUNCTION (residuals) },
  { FUNCTION (merge) },
  { FUNCTION (weigh) },
  { FUNCTION (divide) },
  { FUNCTION (note_alpha) },
  { FUNCTION (load), 1e-4 },
  { FUNCTION (store) },
  { FUNCTION (paint) },
  { FUNCTION (interleave) },
  { FUNCTION (mac_lines) },
  { FUNCTION (mac_ring) },
};

/* A new function needs a row above. */
G_STATIC_ASSERT (
    G_N_ELEMENTS (functions) * sizeof (GCallback) == sizeof (ConvDsp));

/* The first seeds give every short length. */
static GArray *
run_trial (const Function *function, const ConvDsp *dsp, gint seed)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
  g_autoptr (GPtrArray) memory = g_ptr_array_new_with_free_func (g_free);
  const Trial trial = { dsp, rand,
    seed < TRIALS / 3 ? seed + 1 : g_rand_int_range (rand, 1, 700), memory,
    g_array_new (FALSE, FALSE, sizeof (gdouble)) };

  function->call (&trial);
  return trial.results;
}

/* Returns how many results it has compared. */
static guint
compare_trial (
    const Function *function, const ConvDsp *dsp, ConvIsa isa, gint seed)
{
  g_autoptr (GArray) plain = run_trial (function, &plain_rows, seed);
  g_autoptr (GArray) own = run_trial (function, dsp, seed);

  g_assert_cmpuint (own->len, ==, plain->len);
  for (guint i = 0; i < plain->len; i++) {
    const gdouble wanted = g_array_index (plain, gdouble, i);
    const gdouble got = g_array_index (own, gdouble, i);

    if (got != wanted &&
        !(fabs (got - wanted) <= function->tolerance * (fabs (wanted) + 1)))
      fail ("%s in set %d, seed %d: result %u is %.9g, not %.9g",
          function->name, isa, seed, i, got, wanted);
  }
  return plain->len;
}

GST_START_TEST (each_function_does_what_its_plain_version_does)
{
  const Function *function = &functions[__i__];

  assert_equals_uint64 (function->member, __i__ * sizeof (GCallback));
  for (ConvIsa isa = CONV_ISA_PORTABLE; isa <= conv_isa_of_processor ();
      isa++) {
    ConvDsp dsp;
    guint compared = 0;

    conv_dsp_init (&dsp, isa);
    if (isa == CONV_ISA_PORTABLE &&
        function->member >= offsetof (ConvDsp, interleave))
      continue;
    for (gint seed = 0; seed < TRIALS; seed++)
      compared += compare_trial (function, &dsp, isa, seed);
    fail_unless (compared >= TRIALS);
  }
}
GST_END_TEST

GST_START_TEST (the_environment_limits_the_instruction_set)
{
  const ConvIsa best = conv_isa_of_processor ();

  assert_equals_int (conv_isa_choose (), best);
  g_setenv ("CUDACONV_CPU", "avx2", TRUE);
  assert_equals_int (conv_isa_choose (), MIN (best, CONV_ISA_AVX2));
  g_setenv ("CUDACONV_CPU", "portable", TRUE);
  assert_equals_int (conv_isa_choose (), CONV_ISA_PORTABLE);
}
GST_END_TEST

static Suite *
dsp_suite (void)
{
  Suite *suite = suite_create ("dsp");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_loop_test (tcase, each_function_does_what_its_plain_version_does, 0,
      G_N_ELEMENTS (functions));
  tcase_add_test (tcase, the_environment_limits_the_instruction_set);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, dsp_suite);
}
