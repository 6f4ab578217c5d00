/* SPDX-License-Identifier: MIT */

/* Times the parser of kernel texts on texts that repeat one pattern, at the
 * largest size and at a sixteenth of it. Linear time makes the ratio about
 * 16. */

#include <string.h>

#include "core/parse/read.h"
#include "tests/bench/bench.h"

static const struct {
  const gchar *name, *start, *pattern, *end;
} texts[] = {
  { "blank lines", "", " \r\n", "1" },
  { "titles", "", "a title\n", "1" },
  { "empty rows", "1,2,3\n", ",,\n", "" },
  { "column names", "", "a,", "\n1,2," },
  { "one long title", "", "word ", "\n1" },
  { "comments", "1", " # a % b\n", "" },
  { "comment signs", "1 ", "%#", "" },
  { "failed cells", "", "#N/A ", "" },
  { "values", "", "1.2345678901234567890123456789 ", "" },
  { "commas", "", "1,", "" },
  { "decimal commas", "", "0,2500000000000000000000000;", "\n1" },
  { "digits", "", "1", "" },
  { "open quotes", "", "\"1 '", "" },
  { "empty quotes", "1", ",\"\"", "" },
  { "brackets", "", "[", "" },
  { "nested rows", "[", "[1.2345678901234567890123456],", "]" },
  { "scales", "[1]", "*1", "" },
  { "colons", "box", ":", "" },
  { "minus signs", "", "−", "" },
  { "bad UTF-8", "", "\xe4", "\n1" },
  { "Octave headers", "# Created by Octave", "\n# type", "\n1" },
};

static gdouble
time_reading (gsize index, gsize size)
{
  g_autoptr (GString) text = g_string_new (texts[index].start);
  gdouble times[BENCH_REPEATS];

  while (
      text->len + strlen (texts[index].pattern) + strlen (texts[index].end) <=
      size)
    g_string_append (text, texts[index].pattern);
  g_string_append (text, texts[index].end);
  for (gint i = 0; i < BENCH_REPEATS; i++) {
    const gint64 start = g_get_monotonic_time ();
    g_autoptr (ConvKernel) kernel =
        conv_kernel_read (text->str, text->len, CONV_TEXT_SAVED, NULL);

    times[i] = (gdouble) (g_get_monotonic_time () - start) / 1000;
  }
  return bench_median (times);
}

int
main (void)
{
  g_print (
      "%-16s %12s %12s %6s\n", "text", "256 KiB, ms", "4 MiB, ms", "ratio");
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++) {
    const gdouble small = time_reading (i, CONV_MAX_TEXT_BYTES / 16);
    const gdouble large = time_reading (i, CONV_MAX_TEXT_BYTES);

    g_print ("%-16s %12.2f %12.1f %6.1f\n", texts[i].name, small, large,
        large / small);
  }
  return 0;
}
