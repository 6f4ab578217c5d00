/* SPDX-License-Identifier: MIT */

/* Which cells and tiles a piece's window needs, and the memory for them. */
#pragma once

#include "core/picture/span.h"
#include "core/precision/downsampled.h"
#include "cuda/paths/downsampled/params.h"

/* Without addresses or a window yet. */
ConvDownsampledGrid conv_downsampled_grid_describe (const ConvStripPiece *piece,
    const ConvDownsampledTaps *taps, gint value_parts);

/* Places the grid under the piece's window, which is not empty. */
void conv_downsampled_grid_place (
    ConvDownsampledGrid *grid, const ConvStripPiece *piece);

/* Of a placed grid. */
gsize conv_downsampled_count_shares (const ConvDownsampledGrid *grid);

/* Gives a placed grid its memory, and returns the floats that it needs. To ask
 * for only that, pass NULL. */
gsize conv_downsampled_grid_lay_out (ConvDownsampledGrid *grid, gfloat *memory);

/* The same for the filtered cells alone, which are all that the last launch
 * reads. */
gsize conv_downsampled_grid_lay_out_filtered (
    ConvDownsampledGrid *grid, gfloat *memory);

/* The tiles that some blurred samples need, counted from the axis's first. */
ConvSpan conv_downsampled_find_tiles (
    const ConvDownsampledGridAxis *axis, ConvSpan samples);

/* Lays out shared memory for the grid, and returns its bytes. */
gint conv_downsampled_lay_out_tile (ConvReduceParams *params);
