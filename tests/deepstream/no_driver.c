/* SPDX-License-Identifier: MIT */

/* An empty libcuda.so.1. DeepStream's libraries do not load without one, but
 * call nothing of it for surfaces in system memory. */

extern const int no_driver;
const int no_driver = 1;
