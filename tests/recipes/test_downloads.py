# SPDX-License-Identifier: MIT
"""Fetching models and packages, from a server that the test starts."""

import functools
import hashlib
import http.server
import os
import threading
import zipfile
from unittest import mock

from runner import models
from runner.report import Failure
from support import PHOTO, Case

DATA = b"weights" * 999


class Handler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests += 1


class Downloads(Case):
    def setUp(self):
        super().setUp()
        self.served = self.work / "served"
        self.served.mkdir()
        handler = functools.partial(Handler, directory=self.served)
        self.server = self.enterContext(
            http.server.HTTPServer(("127.0.0.1", 0), handler)
        )
        self.server.requests = 0
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.addCleanup(self.server.shutdown)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.cache = self.work / "cache"
        self.variables = {
            "XDG_CACHE_HOME": str(self.cache),
            "CUDACONV_MODELS": "",
            "PIP_INDEX_URL": self.url,
            "PIP_EXTRA_INDEX_URL": "",
            "PIP_FIND_LINKS": "",
            "PIP_CONFIG_FILE": os.devnull,
        }

    def find(self, fetch, *arguments):
        fetch = functools.partial(fetch, *arguments)
        model = models.Model(
            "net.onnx", hashlib.sha256(DATA).hexdigest(), "here", fetch
        )
        with mock.patch.dict(os.environ, self.variables):
            return models.find(model)

    def test_a_model_is_fetched_once_and_again_if_it_is_spoiled(self):
        (self.served / "net").write_bytes(DATA)
        for requests in 1, 1:
            path = self.find(models.from_url, f"{self.url}/net")
            self.assertEqual(
                (path.read_bytes(), self.server.requests), (DATA, requests)
            )
        path.write_bytes(DATA[:9])
        self.assertEqual(
            self.find(models.from_url, f"{self.url}/net").read_bytes(), DATA
        )

    def test_a_wrong_or_missing_file_is_not_kept(self):
        (self.served / "other").write_bytes(DATA + b"!")
        for name, cause in ("other", "SHA-256"), ("none", "404"):
            with self.assertRaisesRegex(Failure, f"{cause}.* Put it in {self.cache}"):
                self.find(models.from_url, f"{self.url}/{name}")
        self.assertFalse(self.cache.exists())

    def test_a_model_within_a_wheel(self):
        (self.served / "nets").mkdir()
        with zipfile.ZipFile(
            self.served / "nets/nets-1-cp312-cp312-manylinux_2_28_x86_64.whl", "w"
        ) as wheel:
            wheel.writestr("nets/net", DATA)
            wheel.writestr(
                "nets-1.dist-info/METADATA",
                "Metadata-Version: 2.1\nName: nets\nVersion: 1\n",
            )
            wheel.writestr("nets-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        with self.assertRaisesRegex(Failure, "pip has failed"):
            self.find(models.from_wheel, "nets==2", "nets/net")
        self.assertEqual(
            self.find(models.from_wheel, "nets==1", "nets/net").read_bytes(), DATA
        )

    def test_without_its_model_a_recipe_says_where_to_put_it(self):
        variables = {**os.environ, "CUDACONV_MODELS": str(self.served)}
        for recipe, model in (
            ("faces.sh", models.YUNET),
            ("background.sh", models.SELFIE),
        ):
            self.refuse(
                f"no {model.name}. Put it in {self.served}",
                recipe,
                PHOTO,
                env=variables,
            )
            (self.served / model.name).write_bytes(DATA)
            self.refuse(f"wrong or damaged {model.name}", recipe, PHOTO, env=variables)

    def test_a_failed_installation_leaves_nothing(self):
        (self.cache / "cudaconvfilter").mkdir(parents=True)
        self.refuse(
            "a way to reach PyPI", "blur.sh", PHOTO, env=os.environ | self.variables
        )
        self.assertEqual(list((self.cache / "cudaconvfilter").iterdir()), [])
