# SPDX-License-Identifier: MIT
"""GStreamer's bindings, ready for use."""

import sys

import gi

try:
    gi.require_versions({"Gst": "1.0", "GstController": "1.0", "GstVideo": "1.0"})
except ValueError as error:
    sys.exit(f"{error}. On Debian and Ubuntu, install gir1.2-gst-plugins-base-1.0.")

from gi.repository import GLib, GObject, Gst, GstController, GstVideo

__all__ = ["GLib", "GObject", "Gst", "GstController", "GstVideo"]

Gst.init([])
