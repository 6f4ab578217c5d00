/* SPDX-License-Identifier: MIT */

/* The element in a GstHarness, with a bus. */
#pragma once

#include <gst/check/gstharness.h>

#include "tests/support/suite.h"

typedef struct {
  GstElement *element; /* a cudaconvfilter */
  GstBus *bus;         /* gets its messages */

  GstHarness *harness; /* NULL until started */
  GstVideoInfo info;   /* of the current caps */
} Filter;

/* Not started. `properties` is as on a launch line. */
Filter *filter_new (const gchar *properties);
void filter_start (Filter *filter);

/* By way of NULL, to a new stream without caps. */
void filter_restart (Filter *filter);

/* Started, on the route's backend. */
Filter *filter_new_on_route (void);
Filter *filter_new_on_route_with (const gchar *properties);

void filter_free (Filter *filter);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Filter, filter_free)

void filter_set_effect (Filter *filter, const Effect *effect);

/* Sets only the region properties, with the boxes as `rectangles`. `boxes` may
 * be NULL. */
void filter_set_boxes (Filter *filter, const Boxes *boxes);

/* Adds a control binding that rises by 1 each second, from 0 to twice sigma's
 * maximum. */
void filter_bind_ramp (Filter *filter, const gchar *property);

/* Downstream takes only that format from now on, or any for NULL. */
void filter_ask_for_format (Filter *filter, const gchar *format);

/* Sends new caps if they differ. */
void filter_set_info (Filter *filter, const GstVideoInfo *info);

/* Upstream says from now on that it can make these, whatever it has sent. */
void filter_answer_upstream_caps (Filter *filter, GstCaps *caps);

/* Downstream proposes a pool of a kind of its own, as a display does, with
 * pageable memory. */
void harness_propose_own_pool (GstHarness *harness);

/* The pool that is proposed upstream for the current caps, started. */
GstBufferPool *harness_get_pool (GstHarness *harness);
GstBuffer *pool_get_buffer (GstBufferPool *pool);
void pool_free (GstBufferPool *pool);

/* Whether upstream was asked to negotiate again, since the last call. */
gboolean filter_upstream_was_asked (Filter *filter);

/* Takes the buffer. Returns the one that must come out for it at once. */
GstBuffer *filter_push (Filter *filter, GstBuffer *buffer);

Picture *filter_apply (Filter *filter, const Picture *in);
Picture *filter_apply_buffer (
    Filter *filter, const GstVideoInfo *in_info, GstBuffer *in);

/* Sets the effect, and holds its result on noise against the reference. */
void filter_check (
    Filter *filter, const Effect *effect, const GstVideoInfo *info);

typedef void (*SetEitherFunc) (GstElement *element, gboolean second);

/* While another thread keeps switching between two settings with different
 * results, how many frames have neither. */
gint filter_count_torn_frames (
    Filter *filter, const Picture *in, SetEitherFunc set);

/* The text of the next message of that type, or NULL. */
gchar *filter_pop_message (Filter *filter, GstMessageType type);

/* Exactly one message of that type is waiting, and it contains `part`. */
void filter_assert_message (
    Filter *filter, GstMessageType type, const gchar *part);

void filter_assert_no_warning (Filter *filter);

void filter_assert_active_backend (Filter *filter, const gchar *nick);
