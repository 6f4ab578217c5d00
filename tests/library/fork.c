/* SPDX-License-Identifier: MIT */

/* libcudaconv in a child after fork, as under Python's multiprocessing. */

#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/suite.h"
#ifdef HAVE_CUDA
#include "tests/support/fake_driver.h"
#endif

#define THREADS 4
#define SECONDS_TO_HANG 60

typedef gboolean (*ChildFunc) (CudaconvContext *context);

/* The child answers by its exit status, which an assertion would not. */
static void
check_in_child (ChildFunc func, CudaconvContext *context)
{
  const pid_t child = fork ();
  gint status = -1;

  if (child == 0) {
    (void) signal (SIGALRM, SIG_DFL);
    alarm (SECONDS_TO_HANG);
    _exit (func (context) ? EXIT_SUCCESS : EXIT_FAILURE);
  }
  assert_equals_int (waitpid (child, &status, 0), child);
  assert_equals_int (status, 0);
}

/* Large enough to give every thread work. */
static gboolean
triples (CudaconvContext *context)
{
  g_autoptr (Matrix) matrix =
      matrix_new (CUDACONV_INT32, 1100, 100, (Spacing) { 0 });
  g_autoptr (Matrix) three =
      matrix_new_from (CUDACONV_INT32, 1, 1, (gdouble[]) { 3 });
  const long double before = matrix_get (matrix, 0, 0);
  gboolean right = cudaconv_conv2 (context, &matrix->view, &three->view, NULL,
                       &matrix->view) == CUDACONV_OK;

  for (gint i = 0; i < 1100 * 100; i++)
    right &= matrix_get (matrix, i % 1100, i / 1100) == 3 * before;
  return right;
}

static gboolean
frees (CudaconvContext *context)
{
  cudaconv_context_free (context);
  return TRUE;
}

static gboolean
triples_and_frees (CudaconvContext *context)
{
  return triples (context) && frees (context);
}

static gboolean
triples_in_a_new_context (CudaconvContext *unused)
{
  return triples_and_frees (matrix_context_new (CUDACONV_BACKEND_CPU, THREADS));
}

GST_START_TEST (a_child_works_on_the_cpu)
{
  CudaconvContext *context = matrix_context_new (CUDACONV_BACKEND_CPU, THREADS);

  fail_unless (triples (context));
  check_in_child (triples_and_frees, context);
  check_in_child (frees, context);
  fail_unless (triples_and_frees (context));
  check_in_child (triples_in_a_new_context, NULL);
}
GST_END_TEST

#ifdef HAVE_CUDA

static CudaconvStatus
blur_one (CudaconvContext *context)
{
  gfloat number = 1;
  const CudaconvMatrix one = { &number, 1, 1 };

  return cudaconv_gaussian (context, &one, NULL, &one);
}

static gboolean
is_refused_without_a_call_of_the_driver (CudaconvContext *context)
{
  const FakeDriver before = fake_driver;
  CudaconvContext *fresh = NULL;

  return blur_one (context) == CUDACONV_ERROR_UNAVAILABLE &&
      strstr (cudaconv_error_message (), "after fork") && frees (context) &&
      cudaconv_context_new (NULL, &fresh) == CUDACONV_OK &&
      cudaconv_context_get_backend (fresh) == CUDACONV_BACKEND_CPU &&
      triples_and_frees (fresh) && fake_driver.calls == before.calls &&
      fake_driver.resources == before.resources;
}

GST_START_TEST (a_child_gets_an_error_on_the_gpu)
{
  if (!route_is_cuda ())
    fake_driver_install ();

  CudaconvContext *context = matrix_context_new (CUDACONV_BACKEND_CUDA, 0);

  assert_ok (blur_one (context));
  check_in_child (is_refused_without_a_call_of_the_driver, context);
  assert_ok (blur_one (context));
  cudaconv_context_free (context);
  fake_driver_remove ();
}
GST_END_TEST

#endif

static Suite *
fork_suite (void)
{
  Suite *suite = suite_create ("fork");
  TCase *tcase = suite_add_case (suite, "small");

  tcase_add_test (tcase, a_child_works_on_the_cpu);
#ifdef HAVE_CUDA
  tcase_add_test (tcase, a_child_gets_an_error_on_the_gpu);
#endif
  return suite;
}

int
main (int argc, char **argv)
{
  return run_suite (argc, argv, fork_suite);
}
