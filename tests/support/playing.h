/* SPDX-License-Identifier: MIT */

/* Plays whole pipelines on the clips in tests/data, and keeps what comes out.
 */
#pragma once

#include "tests/support/suite.h"

#define FRAMES 40 /* of each clip */
#define SINK "fakesink name=sink signal-handoffs=true"

typedef struct {
  GPtrArray *pictures;
  gint on_gpu; /* of those, in GStreamer's CUDA memory */
  gint copies; /* between host and device, by our elements */
} Result;

void result_clear (Result *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Result, result_clear)

/* A fixture, without which `copies` stays 0. */
void start_counting_copies (void);
void stop_counting_copies (void);

/* The line has one SINK, which must get all frames. */
Result play_line (const gchar *line);

void assert_same_pictures (const Result *a, const Result *b);
