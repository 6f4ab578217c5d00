/* SPDX-License-Identifier: MIT */

#include "cuda/strip/forms.h"

#include <glib.h>

#define LIST(name, ...) { #name, { __VA_ARGS__ } },

static const struct {
  const gchar *name;
  ConvStripForm form;
} rows[] = { CONV_STRIP_ALL_FORMS (LIST) };

static gboolean
is_plain (const ConvStripPiece *piece, gint span)
{
  const ConvStripSource *source = &piece->source;
  const ConvStripTarget *target = &piece->target;

  return source->n_planes == 1 && target->n_planes == 1 &&
      source->planes[0].span == span && target->span == span &&
      target->has_words == source->has_words;
}

/* The weights of a form are its first terms. */
static gboolean
fits (const ConvStripPiece *piece, const ConvStripForm *form)
{
  const ConvStripSource *source = &piece->source;

  return form->sample_bytes == 1 + source->has_words &&
      piece->target.has_words <= source->has_words &&
      (form->span == 0 || is_plain (piece, form->span)) &&
      (form->maps < 3 || piece->target.n_planes == 1) &&
      (form->maps == 0 || !piece->target.is_partial) &&
      form->terms == source->n_terms &&
      form->maps == source->n_terms - source->n_unmapped &&
      form->has_alpha == source->has_alpha &&
      form->has_region == source->has_region &&
      (form->has_alpha || form->has_region) ==
      conv_term_is_weight (source->terms);
}

const char *
conv_strip_name_form (const ConvStripPiece *piece, int n_forms)
{
  gint i = n_forms - 1;

  while (i > 0 && !fits (piece, &rows[i].form))
    i--;
  return rows[i].name;
}
