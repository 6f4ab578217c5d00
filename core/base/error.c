/* SPDX-License-Identifier: MIT */

#include "core/base/error.h"

GQuark
conv_error_quark (void)
{
  return g_quark_from_static_string ("cudaconv-error-quark");
}
