/* SPDX-License-Identifier: MIT */

/* Finds the detection that continues one of an earlier frame: it has the same
 * tracking id, or the same label and an intersection over union of at least
 * 0.3. Building takes linear time, and a search has a constant bound. */
#pragma once

#include "core/region/regions.h"

#define CONV_NO_MATCH (-1)

typedef struct ConvMatcher ConvMatcher;

/* Borrows the array of ConvDetection. None of their areas is empty. */
ConvMatcher *conv_matcher_new (const GArray *detections);
void conv_matcher_free (ConvMatcher *matcher);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (ConvMatcher, conv_matcher_free)

/* An index into the array, or CONV_NO_MATCH. Where more than a hundred boxes of
 * one label and about one size lie on one spot, it may miss a match. */
gint conv_matcher_find (
    const ConvMatcher *matcher, const ConvDetection *earlier);
