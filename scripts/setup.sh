# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Functions that get a machine ready to build. Sourced by ./run and the scripts in .ci/.

# shellcheck disable=SC2034  # the lists are for those scripts
build_packages=(build-essential meson ninja-build pkg-config python3-pip
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev libgstreamer-plugins-bad1.0-dev
  libpng-dev gstreamer1.0-tools gstreamer1.0-plugins-base)
recipe_packages=(python3-gi gir1.2-gst-plugins-base-1.0 gstreamer1.0-plugins-good)
test_packages=(gstreamer1.0-{plugins-bad,plugins-ugly,libav,opencv,x} opencv-data
  ffmpeg gir1.2-gst-rtsp-server-1.0 xvfb)
lint_packages=(git shellcheck libopencv-dev python3-dev)

# The first release whose wheels hold a whole nvcc, so it suits the most drivers.
nvcc_wheels=('nvidia-cuda-nvcc==13.0.*' 'nvidia-nvvm==13.0.*'
  'nvidia-cuda-runtime==13.0.*' 'nvidia-cuda-crt==13.0.*' 'nvidia-cuda-cccl==13.0.*')

say() {
  echo "run: $*" >&2
}

die() {
  say "$@"
  exit 1
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    sudo "$@"
  fi
}

install_packages() {
  local package missing=()

  if ! command -v apt-get >/dev/null; then
    say "no apt-get here; this needs the equivalents of: $*"
    return
  fi
  for package in "$@"; do
    if [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
  say "installing ${missing[*]}"
  as_root apt-get update -qq || say "some package lists could not be updated"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# install_wheels FOLDER WHEEL...
install_wheels() {
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --only-binary=:all: --upgrade \
    --target "$1" "${@:2}" >&2
}

# install_requirements FOLDER FILE: with all that they depend on, unless FOLDER has them.
install_requirements() {
  local wanted

  wanted=$(python3 --version && cat "$2")
  [[ $(cat "$1/installed" 2>/dev/null) != "$wanted" ]] || return 0
  say "installing $2 into $1"
  rm -rf "$1"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-warn-conflicts --target "$1" \
    --requirement "$2" >&2
  echo "$wanted" >"$1/installed"
}

# Version 12 or later, and content with this machine's C++ compiler.
nvcc_works() {
  [[ $("$1" --version 2>/dev/null) =~ release\ ([0-9]+) ]] &&
    ((BASH_REMATCH[1] >= 12)) &&
    "$1" -ptx -x cu -o /dev/null /dev/null >&2
}

# find_nvcc BUILD: prints a working nvcc, which it may fetch into BUILD.
find_nvcc() {
  local candidate fetched=$1/nvcc/nvidia/cu13/bin/nvcc

  for candidate in nvcc /usr/local/cuda/bin/nvcc "$fetched"; do
    if nvcc_works "$candidate"; then
      command -v "$candidate"
      return
    fi
  done
  say "no working nvcc 12 or later; fetching NVIDIA's from PyPI into $1/nvcc"
  say "its kernels need driver 580 or later; for an older one, install a CUDA 12 toolkit"
  install_wheels "$1/nvcc" "${nvcc_wheels[@]}" && nvcc_works "$fetched" &&
    echo "$fetched"
}

# configure BUILD [MESON_OPTION...]: the options given override those found.
configure() {
  local folder=$1 project nvcc options=(-Dcuda=disabled)
  shift
  project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

  if [[ " $* " == *" -Dcuda=disabled "* ]]; then
    say "building for the CPU only, as asked"
  elif nvcc=$(find_nvcc "$project/build"); then
    options=(-Dcuda=enabled "-Dnvcc=$nvcc")
  else
    say "NO CUDA COMPILER: building for the CPU only. This build cannot use a GPU."
  fi
  if [[ -e $folder/build.ninja ]]; then
    options+=(--reconfigure)
  fi
  meson setup "$folder" "$project" "${options[@]}" "$@"
}
