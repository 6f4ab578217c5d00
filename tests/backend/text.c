/* SPDX-License-Identifier: MIT */

/* Tests the parser of kernel texts and files. */

#include "core/parse/read.h"
#include "tests/support/suite.h"

#define BINOMIAL "1 2 1; 2 4 2; 1 2 1"

/* Writes a kernel as rows of numbers with printf, so that the check does not
 * rely on the parser's own formatting. */
static gchar *
spell (const ConvKernel *kernel)
{
  GString *text = g_string_new (NULL);

  for (gint i = 0; i < kernel->columns * kernel->rows; i++) {
    if (i > 0)
      g_string_append (text, i % kernel->columns == 0 ? "; " : " ");
    g_string_append_printf (text, "%g", kernel->matrix->weights[i] + 0.0);
  }
  return g_string_free (text, FALSE);
}

static void
check_bytes (
    const gchar *bytes, gsize size, ConvTextKind kind, const gchar *expected)
{
  GError *error = NULL;
  g_autoptr (ConvKernel) kernel = conv_kernel_read (bytes, size, kind, &error);

  fail_unless (kernel != NULL, "%.60s: %s", bytes, error ? error->message : "");

  g_autofree gchar *found = spell (kernel);

  fail_unless (
      g_str_equal (found, expected), "%.60s gives %.200s", bytes, found);
}

static void
check_refusal (const gchar *text, ConvTextKind kind, const gchar *part)
{
  g_autoptr (GError) error = NULL;

  fail_if (conv_kernel_read (text, strlen (text), kind, &error),
      "%.60s is read", text);
  assert_contains (error->message, part);
  fail_unless (g_utf8_validate (error->message, -1, NULL));
}

static const gchar *const spellings[][2] = {
  { BINOMIAL, BINOMIAL },
  { "[1, 2, 1; 2, 4, 2; 1, 2, 1]", BINOMIAL },
  { "[[1,2,1],[2,4,2],[1,2,1]]", BINOMIAL },
  { "1,2,1; 2,4,2; 1,2,1", BINOMIAL },
  { "1, 2, 1;2, 4, 2;1, 2, 1;", BINOMIAL },

  /* Numbers */
  { ".5 +2 1e-3 1.0f 1/8 −3 5. -1/4 1E+2 2e−1",
      "0.5 2 0.001 1 0.125 -3 5 -0.25 100 0.2" },
  { "1e9 -1e9 1.f/4.F", "1e+09 -1e+09 0.25" },
  { "7", "7" },

  /* Scales and braces */
  { "[1 2; 3 4]/4", "0.25 0.5; 0.75 1" },
  { "1/4*[1 2; 3 4]", "0.25 0.5; 0.75 1" },
  { " 1/4 * [[1,2],[3,4]] ; ", "0.25 0.5; 0.75 1" },
  { "[1 2] * 3 / 2", "1.5 3" },
  { "[8 4]/2/2", "2 1" },
  { "-2*[1 2]", "-2 -4" },
  { "{{1.0f, 2.0f}, {3.0f, 4.0f},};", "1 2; 3 4" },
  { "{1, 2,\n 3, 4}", "1 2; 3 4" },

  /* Rows in brackets */
  { "[[1. 2.]\n [3. 4.]]", "1 2; 3 4" },
  { "[\n [\n 1,\n 2\n ],\n [\n 3,\n 4\n ]\n]\n", "1 2; 3 4" },
  { "[[1 2]; [3 4]]", "1 2; 3 4" },
  { "[1 2\n3 4; 5 6;\n7 8\n]", "1 2; 3 4; 5 6; 7 8" },
  { "[1,2;3,4]", "1 2; 3 4" },
  { "[0,25 0,5]", "0 25 0 5" },
  { "[1 2 3 4 5 6 7 8 9]", "1 2 3 4 5 6 7 8 9" },
  { "[[\"1\", \"2\"]]", "1 2" },

  /* Tables */
  { "1 2 1\n2 4 2\n1 2 1", BINOMIAL },
  { "1\t2\t1\n2\t4\t2\n1\t2\t1\n", BINOMIAL },
  { "1,2,1\n2,4,2\n1,2,1\n", BINOMIAL },
  { "1;2;1\n2;4;2\n1;2;1\n", BINOMIAL },
  { "1 2 1;\n2 4 2;\n1 2 1", BINOMIAL },
  { "\t1\t2\n\t3\t4", "1 2; 3 4" },
  { "1 2\n\t\t3 4", "1 2; 3 4" },
  { "1;2;1\n", "1; 2; 1" },

  /* Commas that can be read only one way */
  { "0,25;0,5\n1;-1,5e1", "0.25 0.5; 1 -15" },
  { "0,25\t0,5\t0,25", "0.25 0.5 0.25" },
  { "\"0,25\",\"0,5\"\n1,\"-1,5\"", "0.25 0.5; 1 -1.5" },
  { "\"1,125\",\"0,5\"", "1.125 0.5" },
  { "1,125\t2", "1.125 2" },
  { "0,5\t1.5", "0.5 1.5" },
  { "0.25,0.5,0.25", "0.25 0.5 0.25" },
  { "0.25,0.5\n0.5,1.0", "0.25 0.5; 0.5 1" },
  { "1,-2,1", "1 -2 1" },
  { "1,-2;3,4", "1 -2; 3 4" },
  { "0,-1,0\n-1, 5,-1", "0 -1 0; -1 5 -1" },

  /* What changes nothing */
  { "\xef\xbb\xbf"
    "1 2\r\n\r\n3 4\r\n\r\n",
      "1 2; 3 4" },
  { "1 2\r3 4\r", "1 2; 3 4" },
  { "\"" BINOMIAL "\"", BINOMIAL },
  { " '[1 2; 3 4]' ", "1 2; 3 4" },
  { "\"1\",\" 2 \",\"\"\n'3','4',\n", "1 2; 3 4" },
  { ",,,\n1,2,3,,\n,,,\n4,5,6,,\n", "1 2 3; 4 5 6" },
  { "# 3 by 3\n1 2 # it's [9]\n% 5 6\n3 4% last row", "1 2; 3 4" },
  { "My 3x3 kernel [blur]\n\nleft;right\n1;2\n3;4", "1 2; 3 4" },
  { "sep=;\n1;2\n3;4", "1 2; 3 4" },
  { "Sch\xe4rfen\n[1 2]", "1 2" },
  { "\xdf\xe4\xf0\xee\n1 2", "1 2" },
  { "== Blur (soft) ==\n#TODO\n1 2 #Wow!", "1 2" },
  { "Ядро\n1 2", "1 2" },
  { "c1,c2,c3\n1,2,3", "1 2 3" },

  { "NA filter\n1 2", "1 2" },
  { "Edges, soft, wide, new\n1, 2, 1", "1 2 1" },
  { "\"Edges,soft,wide,new\",,\n,,\n1,2,1\n2,4,2", "1 2 1; 2 4 2" },

  /* Kernels that count, and are no numbering */
  { "0,1,2\n-1,0,1\n-2,-1,0", "0 1 2; -1 0 1; -2 -1 0" },
  { "0 -1 -2\n1 0 -1\n2 1 0", "0 -1 -2; 1 0 -1; 2 1 0" },
  { "0 1 2 3\n1 1 1 1\n1 1 1 1\n1 1 1 1",
      "0 1 2 3; 1 1 1 1; 1 1 1 1; 1 1 1 1" },
  { "0 1 0\n1 -4 1", "0 1 0; 1 -4 1" },
  { "Blur, soft, small, mine\n1, 2, 1,\n2, 4, 2,\n1, 2, 1,", BINOMIAL },
  { "0 1 2 3\n4 5 6 7", "0 1 2 3; 4 5 6 7" },
  { "1 2 3\n4 5 6\n7 8 9\n10 11 12", "1 2 3; 4 5 6; 7 8 9; 10 11 12" },
  { "1 2 3 4\n4 3 2 1", "1 2 3 4; 4 3 2 1" },
  { "1 2\n2 4\n1 2", "1 2; 2 4; 1 2" },
  { "0\n1\n2\n3\n4", "0; 1; 2; 3; 4" },
  { "0 1 2 3 4\n", "0 1 2 3 4" },
  { "0.0 1.0\n5.0 5.0\n5.0 5.0", "0 1; 5 5; 5 5" },
  { "0 1; 5 5; 5 5\n", "0 1; 5 5; 5 5" },
  { "# Created by Octave\n# type: matrix\n 0 1\n 5 5\n 5 5", "0 1; 5 5; 5 5" },

  /* Names */
  { "identity", "1" },
  { "Sharpen", "0 -1 0; -1 5 -1; 0 -1 0" },
  { "LAPLACIAN", "0 1 0; 1 -4 1; 0 1 0" },
  { "# mine\n\"emboss\"\n", "2 1 0; 1 1 -1; 0 -1 -2" },
  { "sobel-x", "1 0 -1; 2 0 -2; 1 0 -1" },
  { " Sobel-Y ", "1 2 1; 0 0 0; -1 -2 -1" },
  { "box:2", "0.25 0.25; 0.25 0.25" },
  { "disk:0", "1" },
  { "Disk:1", "0 0.2 0; 0.2 0.2 0.2; 0 0.2 0" },
  { "gaussian:2:1e-200", "0.25 0.25; 0.25 0.25" },
  { "gaussian:3:1",
      "0.0751136 0.123841 0.0751136; 0.123841 0.20418 0.123841; 0.0751136 0.123841 0.0751136" },
};

GST_START_TEST (reads_each_spelling)
{
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    check_bytes (spellings[i][0], strlen (spellings[i][0]), CONV_TEXT_TYPED,
        spellings[i][1]);
}
GST_END_TEST

GST_START_TEST (reads_utf16)
{
  static const gchar *const texts[] = {
    "\xef\xbb\xbfTitle\r\n1\t−2\r\n3\t4\r\n", "1 −2; 3 4"
  };
  gsize size = 0;
  g_autofree gchar *bytes = g_convert (texts[__i__ / 2], -1,
      __i__ % 2 ? "UTF-16BE" : "UTF-16LE", "UTF-8", NULL, &size, NULL);

  check_bytes (bytes, size, CONV_TEXT_SAVED, "1 -2; 3 4");
  fail_if (conv_kernel_read (bytes, size - 1, CONV_TEXT_SAVED, NULL));
}
GST_END_TEST

static const gchar *const refusals[][2] = {
  { "1 2 1; 2 4; 1 2 1", "row 2, column 3: the rows are of unequal length" },
  { "[[1,2],[3,4,5]]", "row 2, column 3: the rows are of unequal length" },
  { "1 2; 3 four", "row 2, column 2: \"four\" is not a number" },
  { "1 2\n3 4\nend", "row 3, column 1: \"end\" is not a number" },
  { "a b; c d", "row 1, column 1: \"a\" is not a number" },
  { "0.5x\n1\n2", "row 1, column 1: \"0.5x\" is not" },
  { "0x10 1", "\"0x10\" is not a number" },
  { "1 - 2", "column 2: \"-\" is not a number" },
  { "1 2e", "\"2e\" is not a number" },
  { "1/2/3", "is not a number" },
  { "\"1 2\"\n\"3 4\"", "\"1 2\" is not a number" },
  { "1 \"2", "column 2: \"\"2\" is not a number" },
  { "1,2,3\n#DIV/0!,5,6", "row 2, column 1: \"#DIV/0!\" is not a number" },
  { "1 NaN", "row 1, column 2: \"NaN\" is not a finite number" },
  { "NaN NaN\n1 2", "row 1, column 1: \"NaN\" is not a finite" },
  { "-Inf\n1", "\"-Inf\" is not a finite" },
  { "nan", "is not a finite" },
  { "1/0", "is not a finite" },
  { "1e999", "is not a finite" },
  { "1 2; 3 -1.1e9", "row 2, column 2: the tap -1100000000 is beyond ±1e9" },
  { "[1 2]*1e9", "row 1, column 2: the tap 2000000000 is beyond" },
  { "[1 2]/0", "divided by zero" },
  { "1,,2", "row 1, column 2: the cell is empty" },
  { "1;2;3\n4;;6", "row 2, column 2: the cell is empty" },
  { "1,2,3\n,5,6", "row 2, column 1: the cell is empty" },
  { "1\t\t3\n4\t\t6", "row 1, column 2: the cell is empty" },
  { "1\t\t3", "row 1, column 2: the cell is empty" },
  { "1\t\t\n\t1\t\n\t\t1", "row 2, column 1: the cell is empty" },
  { "[1,,2]", "the cell is empty" },
  { "1;;2", "the cell is empty" },
  { "[[1],[]]", "row 2, column 1: the row is empty" },
  { " \n", "no number" },
  { "[]", "no number" },
  { "# only this", "no number" },

  /* Lines are those of the file */
  { "Title\n# note\n\n1 2\r\n\r\n3 x", "line 6, row 2, column 2: \"x\"" },
  { "Title\n1 2\n\n3\n\n4 5", "line 4, row 2, column 2: the rows are of" },
  { "# a\n1;2;3\n4;;6", "line 3, row 2, column 2: the cell is empty" },
  { "# a\n1 2\n3 4,5", "line 3, row 2, column 2: the comma" },
  { "# a\n1 2\n3 4e9", "line 3, row 2, column 2: the tap" },
  { "# a\n0,5;1\n1.200;2", "line 3, row 2, column 1: \"1.200\"" },
  { "[\n[1],\n[]\n]", "line 3, row 2, column 1: the row is empty" },
  { "[1 2]\n\nend", "line 3, \"end\" stands after" },
  { "1\n25%", "line 2, a % after a number" },

  /* Missing values */
  { "NA,NA,NA\n1,2,1\n2,4,2",
      "line 1, row 1, column 1: \"NA\" is not a number" },
  { "null,null,null\n1,2,1\n2,4,2",
      "line 1, row 1, column 1: \"null\" is not" },
  { "a b c\nNone None None\n1 2 1\n2 4 2",
      "line 2, row 1, column 1: \"None\" is not" },
  { "\"n/a\";\"n/a\"\n1;2", "\"n/a\" is not" },
  { "TRUE,FALSE,TRUE\n1,0,1", "\"TRUE\" is not" },
  { ",0,1,2\n0,1,2,1\n1,2,4,2",
      "the cell is empty. Fill it, or start the matrix in the first column, without row or column numbers" },

  /* Two readings, and how to spell each */
  { "0,25 0,5",
      "Write \"0.25 0.5\" if it is a decimal comma, or \"[0, 25 0, 5]\"" },
  { "1 2\n3 4,5", "row 2, column 2: the comma can be read two ways" },
  { "0,25, 0,5", "Write \"0.25 0.5\"" },
  { "0,25;0,5",
      "Write \"0.25; 0.5\" if it is a decimal comma, or \"[0, 25; 0, 5]\"" },
  { "1,2;3,4",
      "Write \"1.2; 3.4\" if it is a decimal comma, or \"[1, 2; 3, 4]\"" },
  { "1,2\n-3,4\n", "two ways" },
  { "0,5", "two ways" },
  { "0 -1 0 -1 5 -1 0 -1 0",
      "Write \"0 -1 0; -1 5 -1; 0 -1 0\" for a square of 3x3, or \"[0 -1 0 -1 5 -1 0 -1 0]\"" },
  { "25%;50%;25%", "two ways" },
  { "25 %\t75 %", "two ways" },
  { "2,\"1,250\"",
      "column 2: \"1,250\" can be read two ways. Write 1.2500 for a fraction, or 1250 for thousands" },
  { "0.5\t1,200", "\"1,200\" can be read two ways" },
  { "0,5;-1.200\n1;2", "\"-1.200\" can be read two ways" },
  { "1,2,3 4,5,6", "Write \"[1, 2, 3 4, 5, 6]\" if both separate values" },
  { "about 1,2,3", "\"about\" is not a number" },

  /* Never skipped */
  { "K = [1 2; 3 4]", "\"K =\" stands before the matrix" },
  { "K = [\n1 2\n3 4\n]", "\"K =\" stands before the matrix" },
  { "K = 1 2; 3 4", "\"K\" is not a number" },
  { "K = ...\n1 2", "\"K\" is not a number" },
  { "K <-\n1 2", "\"K\" is not a number" },
  { "–1 –2 –1\n0 0 0\n1 2 1", "row 1, column 1: \"–1\" is not a number" },
  { "\x96"
    "1\n0\n1",
      "row 1, column 1" },
  { "¼ ¼\n1 2", "\"¼\" is not a number" },
  { "sqrt(2) sqrt(2)\n1 1", "\"sqrt(2)\" is not a number" },
  { "1;2\n#WERT!;4\n5;6", "row 2, column 1: \"#WERT!\" is not" },
  { "1;2;#NV\n3;4;#NV", "row 1, column 3: \"#NV\" is not" },
  { "K =\n1 2\n3 4", "\"K\" is not a number" },
  { "Kernel 2\n1 2", "start a title that holds numbers with #" },
  { "np.array([[1, 2]])", "\"np.array(\" stands before" },
  { "{\"kernel\": [1, 2]}", "is not a number" },
  { "2[1 2]", "\"2\" stands before" },
  { "[1 2; 3 4]'", "\"'\" stands after the matrix" },
  { "[1 2].T", "\".T\" stands after" },
  { "[1 2] [3 4]", "stands after" },
  { "[1 2]/", "stands after" },
  { "[1 2", "the bracket [ is not closed" },
  { "[[1 2]", "the bracket [ is not closed" },
  { "[1 2}", "} cannot close the bracket [" },
  { "1 2]", "\"2]\" is not a number" },
  { "[1 [2]]", "a bracket [ stands among values" },
  { "[[[1]]]", "a bracket [ stands among values" },
  { "[[1], 2]", "\"2\" stands outside the rows' brackets" },
  { "[[1; 2]]", "a semicolon stands within" },

  /* Names */
  { "sobel", "\"sobel\" is an unknown name. The names are identity," },
  { "sharpen:2", "unknown name" },
  { "box", "is not box:N" },
  { "box:0", "whole N from 1 to 255" },
  { "box:256", "whole N from 1 to 255" },
  { "box:2.5", "whole N" },
  { "box:3:3", "is not box:N" },
  { "disk:128", "whole R from 0 to 127" },
  { "disk:-1", "whole R" },
  { "gaussian:5", "is not gaussian:N:SIGMA" },
  { "gaussian:5:0", "SIGMA above 0" },
  { "gaussian:5:inf", "SIGMA above 0" },
};

GST_START_TEST (refuses_each_bad_text_with_its_cause)
{
  for (gsize i = 0; i < G_N_ELEMENTS (refusals); i++)
    check_refusal (refusals[i][0], CONV_TEXT_TYPED, refusals[i][1]);
}
GST_END_TEST

#define ROWS "1,2,1\n2,4,2\n1,2,1\n"

/* The lines above a table, the table, and the cause. */
static const gchar *const ambiguous_tables[][3] = {
  { "", "0,1,2\n" ROWS,
      "line 1, row 1, column 1: the first row looks like column numbers" },
  { "# mine\n", "1,2,3\n" ROWS,
      "line 2, row 1, column 1: the first row looks like column numbers" },
  { "", "0\t1\n0.5\t0.5\n0.5\t0.5", "column numbers" },
  { "", "0,1,2\n0.25,0.5,0.25", "column numbers" },
  { "", "0,0.5,0.5\n1,0.5,0.5\n", "row numbers" },
  { "", "0,1,0\n1,0,-1\n", "row numbers" },
  { ",w\n", "0,0.25\n1,0.5\n2,0.25", "row numbers" },
  { "\"\",\"x\"\n", "\"1\",0.25\n\"2\",0.5\n\"3\",0.25", "row numbers" },
  { "", "0,1,2,3,4\n1,4,6,4,1", "column numbers" },
  { "", "0,1,2\n3,4,5\n6,7,8\n9,10,11", "column numbers" },
  { "", "0,1,2,1\n1,2,4,2\n2,1,2,1\n",
      "line 1, row 1, column 1: the first column looks like row numbers" },
  { "", "0,0.1\n1,0.2\n2,0.4\n3,0.2\n4,0.1", "row numbers" },
  { "V1 V2 V3\n", "\"1\" 1 2 1\n\"2\" 2 4 2\n\"3\" 1 2 1", "row numbers" },
  { ",a,b\n", "0,1,-1\n1,2,-2\n2,1,-1", "row numbers" },
  { "\"\",\"V1\",\"V2\"\n", "\"1\",1,-1\n\"2\",1,-1", "row numbers" },
  { "a,b,c\n", "1,2,\n3,4,\n5,6,\n",
      "line 2, row 1, column 3: the value is missing: the title above names 3 columns" },
  { "a, b, c\n", "1, 2,\n3, 4,\n5, 6,\n", "names 3 columns" },
  { "a\tb\tc\n", "1\t2\t\n3\t4\t\n", "names 3 columns" },
  { "a,b,c\n", "1,-2\n3,-4\n", "names 3 columns" },
  { "", "1,2,1\n,,\n1,2,1\n", "line 2, row 2, column 1: the row is empty" },
  { "", ",,\n1,2,1\n1,2,1\n", "line 1, row 1, column 1: the row is empty" },
  { "a\tb\tc\n", "1\t2\t1\n1\t2\t1\n\t\t\n",
      "line 4, row 3, column 1: the row is empty" },
};

GST_START_TEST (a_table_that_is_numbered_or_lacks_values_needs_brackets)
{
  const gchar *const *table = ambiguous_tables[__i__];
  g_autofree gchar *plain = g_strconcat (table[0], table[1], NULL);
  g_autofree gchar *bracketed =
      g_strconcat (table[0], "[", table[1], "]", NULL);
  g_autoptr (ConvKernel) kernel =
      conv_kernel_read (bracketed, strlen (bracketed), CONV_TEXT_SAVED, NULL);

  check_refusal (plain, CONV_TEXT_SAVED, table[2]);
  check_refusal (plain, CONV_TEXT_SAVED, "put them in brackets");
  fail_unless (kernel != NULL, "%s", bracketed);
}
GST_END_TEST

static gchar *
table_of_ones (gint columns, gint rows)
{
  GString *text = g_string_new (NULL);

  for (gint i = 1; i <= columns * rows; i++)
    g_string_append (text, i % columns == 0 ? "1\n" : "1 ");
  return g_string_free (text, FALSE);
}

GST_START_TEST (sizes_up_to_their_limits)
{
  static const struct {
    gint columns, rows;
    ConvTextKind kind;
    const gchar *fault;
  } cases[] = {
    { 255, 255, CONV_TEXT_TYPED },
    { 256, 1, CONV_TEXT_TYPED, "the limit is 255x255" },
    { 2, 256, CONV_TEXT_SAVED, "the limit is 255x255" },
    { 1000, 1000, CONV_TEXT_SAVED, "too many values" },
    { 4095, 1, CONV_TEXT_AXIS },
    { 1, 4095, CONV_TEXT_AXIS },
    { 4096, 1, CONV_TEXT_AXIS, "the limit is 4095" },
    { 2, 2, CONV_TEXT_AXIS, "one row or one column" },
    { 25, 1, CONV_TEXT_TYPED, "a square of 5x5" },
    { 49, 1, CONV_TEXT_TYPED, "a square of 7x7" },
    { 16, 1, CONV_TEXT_TYPED },
    { 1, 9, CONV_TEXT_TYPED },
    { 9, 1, CONV_TEXT_SAVED },
    { 9, 1, CONV_TEXT_AXIS },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree gchar *text = table_of_ones (cases[i].columns, cases[i].rows);
    g_autoptr (ConvKernel) kernel =
        conv_kernel_read (text, strlen (text), cases[i].kind, NULL);

    if (cases[i].fault)
      check_refusal (text, cases[i].kind, cases[i].fault);
    else
      fail_unless (kernel && kernel->columns == cases[i].columns &&
          kernel->rows == cases[i].rows);
  }
  check_refusal ("box:3", CONV_TEXT_AXIS, "Only kernel takes a name");
}
GST_END_TEST

GST_START_TEST (texts_up_to_four_mebibytes)
{
  g_autofree gchar *text = g_strnfill (CONV_MAX_TEXT_BYTES + 1, ' ');

  text[0] = '3';
  check_bytes (text, CONV_MAX_TEXT_BYTES, CONV_TEXT_TYPED, "3");
  check_refusal (text, CONV_TEXT_TYPED, "the limit is 4 MiB");
}
GST_END_TEST

static gchar *
data_path (const gchar *name)
{
  const gchar *folder = g_getenv ("CUDACONV_TEST_DATA");

  fail_unless (folder != NULL, "set CUDACONV_TEST_DATA to tests/data");
  return g_build_filename (folder, name, NULL);
}

/* These files are kept as they are: what opened once must go on opening. */
GST_START_TEST (reads_files_as_tools_save_them)
{
  static const gchar *const folders[][2] = {
    { "fractions",
        "0.0625 -0.125 0.25 1.5; 2 0 -0.001 12.75; -3 0.5 100 1e-05" },
    { "whole", "1 2 3; -4 5 0" },
    { "diagonal", "0.25 0 0; 0 0.25 0; 0 0 0.25" },
  };
  g_autofree gchar *folder = data_path (folders[__i__][0]);
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  gint count = 0;

  for (const gchar *name; (name = g_dir_read_name (files)); count++) {
    g_autofree gchar *path = g_build_filename (folder, name, NULL);
    GError *error = NULL;
    g_autoptr (ConvKernel) kernel = conv_kernel_read_file (path, &error);

    g_assert_no_error (error);

    g_autofree gchar *found = spell (kernel);

    fail_unless (
        g_str_equal (found, folders[__i__][1]), "%s gives %s", name, found);
  }
  fail_unless (count > 0);
}
GST_END_TEST

GST_START_TEST (refuses_files_that_are_no_kernel)
{
  static const gchar *const files[][2] = {
    { "missing.txt", "missing.txt: cannot read the file: No such file" },
    { "refused", "not a regular file" },
    { "refused/octave-range.txt", "a double_range that is no plain matrix" },
    { "refused/octave-sparse.txt", "a sparse matrix that is no plain matrix" },
    { "refused/octave-3d.txt", "no plain matrix" },
    { "refused/octave-two.txt", "several variables" },
    { "refused/libreoffice.xlsx", "a workbook or another binary file" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++) {
    g_autofree gchar *path = data_path (files[i][0]);
    g_autoptr (GError) error = NULL;

    fail_if (conv_kernel_read_file (path, &error), "%s", path);
    assert_contains (error->message, files[i][1]);
  }
}
GST_END_TEST

static Suite *
text_suite (void)
{
  Suite *suite = suite_create ("text");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, reads_each_spelling);
  tcase_add_loop_test (tcase, reads_utf16, 0, 4);
  tcase_add_test (tcase, refuses_each_bad_text_with_its_cause);
  tcase_add_loop_test (tcase,
      a_table_that_is_numbered_or_lacks_values_needs_brackets, 0,
      G_N_ELEMENTS (ambiguous_tables));
  tcase_add_test (tcase, sizes_up_to_their_limits);
  tcase_add_test (tcase, texts_up_to_four_mebibytes);
  tcase_add_loop_test (tcase, reads_files_as_tools_save_them, 0, 3);
  tcase_add_test (tcase, refuses_files_that_are_no_kernel);
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, text_suite);
}
