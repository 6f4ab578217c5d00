# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What .ci/run and .ci/full share: how steps are run, and the builds that both test.
# The step NAME is the function step_NAME, which stops at its first failure.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
# shellcheck source=scripts/setup.sh
. scripts/setup.sh

export G_SLICE=always-malloc       # or older GLibs hide memory from the sanitizers
export CUDACONV_REQUIRE_ELEMENTS=1 # so that tests/element/neighbours.c skips none
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1

# Models and labelled clips are not kept in the project, but may lie beside it.
[[ ! -d ../shared/models ]] || export CUDACONV_MODELS=${CUDACONV_MODELS:-$PWD/../shared/models}
[[ ! -d ../shared/media ]] || export CUDACONV_MEDIA=${CUDACONV_MEDIA:-$PWD/../shared/media}

# shellcheck disable=SC2034  # the lists are for those scripts
{
  tuned_route=(--no-suite avx2 --no-suite portable --no-suite general --no-suite solitary)
  other_routes=(--suite avx2 --suite portable --suite general)
}
# So may DeepStream's headers. Its libraries then come from NVIDIA's wheel.
deepstream_headers=../shared/deepstream
deepstream_wheels=('nvidia-deepstream-videodecode-cu13==9.0.2' 'nvidia-cuda-runtime==13.0.*')
deepstream_lib=build/deepstream/nvidia/deepstream_videodecode/_libs
deepstream_options=()
if [[ -d $deepstream_headers && $(uname -m) == x86_64 ]]; then
  deepstream_options=(-Ddeepstream=enabled "-Ddeepstream-include=$deepstream_headers"
    "-Ddeepstream-lib=$deepstream_lib")
fi
main_options=(-Dwerror=true -Dtests=enabled -Dcuda=enabled -Dcuda-archs=native
  -Dcuda-memory=enabled -Dopencv=enabled "${deepstream_options[@]}")
results=$(mktemp -d)
background_pid=

clean_up() {
  [[ -z $background_pid ]] || kill -- "-$background_pid" 2>/dev/null || true
  rm -rf "$results"
}
trap clean_up EXIT

# choose_steps [NAME...]: narrows the array `steps` to the names, if there are any.
choose_steps() {
  local name

  for name; do
    if [[ " ${steps[*]} " != *" $name "* ]]; then
      echo "usage: $0 [STEP...], where the steps are: ${steps[*]}" >&2
      exit 2
    fi
  done
  (($# == 0)) || steps=("$@")
}

# Bash ignores `set -e` inside a command whose status is tested. So neither this
# nor its callers may come after `if` or before `||`.
attempt() {
  (
    set -e
    "$@" 2>&1
  )
  status=$?
}

run_step() (
  local name=$1 status outcome=FAILED
  local TIMEFORMAT='in %0R s (processor: %0U s user, %0S s system)'

  printf '\n== %s\n' "$name"
  set +e
  { time attempt "step_$name"; } 2>"$results/$name.time"
  ((status != 0)) || outcome=passed
  printf '%-16s %s %s\n' "$name" "$outcome" "$(<"$results/$name.time")" | tee "$results/$name"
)

# For one step, which takes the processor time that the others leave. It gets a
# process group of its own, so that an interrupted run can stop all of it.
start_in_background() {
  set -m
  {
    renice -n 19 -p "$BASHPID" >/dev/null
    run_step "$1"
  } </dev/null >"$results/background.log" 2>&1 &
  background_pid=$!
  set +m
}

wait_for_background() {
  [[ -n $background_pid ]] || return 0
  wait "$background_pid"
  background_pid=
  cat "$results/background.log"
}

# run_steps [BACKGROUND_STEP]: runs all of `steps`, and fails unless each has passed.
run_steps() {
  local name

  for name in "${steps[@]}"; do
    if [[ $name == "${1-}" && ${#steps[@]} -gt 1 ]]; then
      start_in_background "$name"
    else
      run_step "$name"
    fi
  done
  wait_for_background

  printf '\n== %d s in all\n' "$SECONDS"
  cat "${steps[@]/#/$results/}"
  for name in "${steps[@]}"; do
    grep -q ' passed ' "$results/$name" || die "the step $name failed"
  done
}

# In one call, since two at once would find apt locked.
install_ci_packages() {
  install_packages "${build_packages[@]}" "${recipe_packages[@]}" "${test_packages[@]}" \
    "${lint_packages[@]}" locales python3-venv
  if ((${#deepstream_options[@]})) && [[ ! -d $deepstream_lib ]]; then
    install_wheels build/deepstream "${deepstream_wheels[@]}"
  fi
}

# run_tests BUILD [MESON_TEST_ARGUMENT...]
run_tests() {
  meson test -C "$1" --print-errorlogs "${@:2}"
}

# In build/, as ./run test does. Meson's output is kept for when it fails.
build_kernels() {
  configure build "${main_options[@]}" >"$results/setup.log" || die "$(<"$results/setup.log")"
  meson compile -C build convcuda
}

# configure_variant BUILD [MESON_OPTION...]: with the kernels of build/. Only nvcc
# compiles those, so no sanitizer, C compiler or GStreamer makes a difference to them.
configure_variant() {
  build_kernels
  configure "$1" -Dwerror=true -Dtests=enabled -Dcuda=enabled \
    "-Dcuda-modules=$PWD/build/cuda/modules" "${@:2}"
}

configure_sanitized() {
  configure_variant build/sanitized -Db_sanitize=address,undefined -Db_lundef=false \
    "${deepstream_options[@]}"
}

configure_without_cuda() {
  configure build/cpu-only -Dwerror=true -Dtests=enabled -Dcuda=disabled -Dopencv=disabled \
    -Ddeepstream=disabled
}
