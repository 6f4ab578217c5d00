#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Packs what a Meson build with the prefix /usr installs. ./run deb calls this.
#
#   deb.sh BUILD OUTPUT_FOLDER
set -euo pipefail
umask 022

build=$(realpath "$1")
output=$(realpath "$2")
root=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/..
name=cudaconvfilter
version=$(meson introspect --projectinfo "$build" |
  python3 -c 'import json, sys; print(json.load(sys.stdin)["version"])')

# dpkg-shlibdeps wants to find itself in a source package.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
tree=debian/$name
mkdir -p "$tree/DEBIAN"
printf 'Source: %s\n\nPackage: %s\nArchitecture: any\n' $name $name >debian/control

meson install -C "$build" --destdir "$work/$tree"
install -Dm644 "$root/LICENSE" "$tree/usr/share/doc/$name/copyright"
install -Dm644 -t "$tree/usr/share/doc/$name/examples" "$root"/pipelines/{gradient,embed}.c

depends=$(find "$tree" -type f -name '*.so*' -exec dpkg-shlibdeps -O {} +)
cat >"$tree/DEBIAN/control" <<TEXT
Package: $name
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The cudaconvfilter authors
Section: video
Priority: optional
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Recommends: gstreamer1.0-tools, gstreamer1.0-plugins-base, gstreamer1.0-plugins-good,
 gir1.2-gst-plugins-base-1.0, python3-gi, python3-pip
Description: blur, convolution and color maps on NVIDIA GPUs
 The GStreamer element cudaconvfilter, and the C library libcudaconv with its
 header. Without a GPU and NVIDIA's driver they run on the CPU. Recipes such as
 cudaconv-faces and cudaconv-blur apply the element to videos and photographs.
TEXT
echo "activate-noawait ldconfig" >"$tree/DEBIAN/triggers"
echo "libcudaconv 0 $name (>= $version)" >"$tree/DEBIAN/shlibs"
(cd "$tree" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
dpkg-deb --root-owner-group --build "$tree" "$output"
