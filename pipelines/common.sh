# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What surrounds the filter in each recipe: decoding, audio, encoding and checks.
set -euo pipefail
export LC_ALL=C.UTF-8

here=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
export GST_PLUGIN_PATH=${GST_PLUGIN_PATH:+$GST_PLUGIN_PATH:}$here/../build/gst

# A recipe may change these. The picture is rotated before the filter, so
# that boxes are where a player shows them and no later element drops them.
launcher=(gst-launch-1.0 --no-position --eos-on-shutdown)
log=/dev/null # for all that the launcher says
decoded=video/x-raw
upright=(deinterlace ! videoflip video-direction=auto ! videoconvert)
before=(videoconvert ! "${upright[@]}")
after=(videoconvert)

# A muxer waits for audio that may start late, and for an encoder's delay.
endless=(queue max-size-buffers=0 max-size-time=0 max-size-bytes=0)

# H.264 in 4:2:0 needs an even size, and full range does not survive mp4mux.
encodable='video/x-raw,format=I420,width=[2,16384,2],height=[2,16384,2]'
encodable+=',colorimetry={bt709,bt601,bt2020-10,bt2100-pq,bt2100-hlg}'
encoder=(videoconvert ! videoscale ! "$encodable" !
  x264enc speed-preset=veryfast tune=zerolatency pass=qual quantizer=20 bitrate=50000 !
  "${endless[@]}" ! mp4mux name=muxer ! filesink location=/dev/fd/4)

interrupted=false

fail() {
  echo "${0##*/}: $1" >&2
  exit 1
}

need_elements() {
  local element

  for element; do
    gst-inspect-1.0 "$element" &>/dev/null ||
      fail "GStreamer has no $element here. $here/README.md says what provides it."
  done
}

# need_arguments COUNT ARGUMENT...: with fewer, it shows the recipe's first comment.
need_arguments() {
  if (($# <= $1)) || [[ ${2-} == @(-h|--help) ]]; then
    sed -n '3,/^$/s/^# \?//p' "$0" >&2
    exit 2
  fi
  need_elements cudaconvfilter
}

# The distribution's Python may have the bindings where the one on PATH has not.
find_python() {
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import gi' 2>/dev/null && return
  done
  fail "Python has no module gi. $here/README.md says what provides it."
}

# show_warnings PID: shows the launcher's warnings. A muxer would wait for ever
# for a stream that does not link.
show_warnings() {
  local line

  while IFS= read -r line; do
    echo "$line" >&5
    [[ $line == WARNING* ]] || continue
    echo "${0##*/}: ${line#*: *: }" >&2
    [[ $line != *"Delayed linking failed"* ]] || kill "$1"
  done 5>"$log"
}

# launch WORD...: quotes each value, so that it may hold any character.
launch() {
  local word value words=() output

  for word; do
    if [[ $word =~ ^([a-z-]+)=(.*)$ ]]; then
      value=${BASH_REMATCH[2]//\\/\\\\}
      word="${BASH_REMATCH[1]}=\"${value//\"/\\\"}\""
    fi
    words+=("$word")
  done
  # Ctrl-C is for the launcher, which ends the stream.
  trap 'interrupted=true' INT
  exec {output}< <(exec "${launcher[@]}" "${words[@]}")
  show_warnings $! <&"$output"
  wait $!
}

# convert INPUT OUTPUT WORD...: the pipeline reads /dev/fd/3 and writes /dev/fd/4.
# A failure leaves an earlier output as it was.
convert() {
  local partial

  [[ -r $1 && ! -d $1 ]] || fail "cannot read the file $1"
  [[ ! $1 -ef $2 ]] || fail "$1 is where the result goes; copy it first"
  [[ ! -e $2 || -f $2 ]] || fail "$2 is not a regular file"
  partial=$2.$$.part
  # shellcheck disable=SC2064  # the name is gone by then
  trap "rm -f -- ${partial@Q}" EXIT
  launch "${@:3}" 3<"$1" 4>"$partial" || fail "the pipeline failed"
  mv -- "$partial" "$2"
}

# list_streams FILE: into `streams`.
list_streams() {
  [[ -f $1 && -r $1 ]] || fail "cannot read the file $1"
  streams=$(gst-discoverer-1.0 --verbose "$(realpath -- "$1")" 2>&1) || true
  grep -qaE '^ *video( #[0-9]+|\(image\)( #[0-9]+)?)?:' <<<"$streams" ||
    fail "GStreamer finds no video that it can decode in $1"$'\n'"$streams"
}

# The muxer would copy a cover, which is often a frame of the video, and
# gst-launch-1.0 has no way to drop it.
refuse_cover() {
  list_streams "$1"
  ! grep -qaE '^ *(preview )?image: ' <<<"$streams" ||
    fail "$1 has a cover picture, which would come out unblurred. Remove it first:
  ffmpeg -i INPUT -map 0:V -map '0:a?' -c copy -map_metadata -1 bare.mkv"
}

# Into `tracks`, the caps of the audio in `streams` that can be decoded.
list_tracks() {
  local caps
  tracks=()

  while read -r _ _ caps; do
    if [[ $streams == *"|decoder-${caps%%,*}"* ]]; then
      echo "${0##*/}: leaving out a track of ${caps%%,*}, which has no decoder" >&2
    else
      tracks+=("$caps")
    fi
  done < <(grep -aE '^ *audio #[0-9]+:' <<<"$streams")
}

# encode_file INPUT OUTPUT ELEMENT...: AAC is copied, and other audio becomes AAC.
encode_file() {
  local audio=() stops=$decoded
  local coder=(audio/x-raw ! "${endless[@]}" ! audioconvert ! audioresample ! avenc_aac)

  need_elements x264enc mp4mux
  list_streams "$1"
  list_tracks
  if ! printf '%s\n' "${tracks[@]}" | grep -qvE '^audio/mpeg,.*mpegversion=\(int\)4.*format=\(string\)(raw|adts)'; then
    stops+=';audio/mpeg,mpegversion=4,framed=true'
    coder=(audio/mpeg ! "${endless[@]}" ! aacparse)
  fi
  for _ in "${tracks[@]}"; do
    audio+=(decoder. ! "${coder[@]}" ! muxer.)
  done
  convert "$1" "$2" filesrc location=/dev/fd/3 ! decodebin name=decoder caps="$stops;audio/x-raw" ! \
    "$decoded" ! queue ! "${before[@]}" ! "${@:3}" ! queue ! "${after[@]}" ! "${encoder[@]}" "${audio[@]}"
}

# The same, but a loop over files ends at Ctrl-C.
filter_file() {
  encode_file "$@"
  if $interrupted; then
    echo "${0##*/}: interrupted, so $2 is cut short" >&2
    trap - INT
    kill -INT $$
  fi
}
