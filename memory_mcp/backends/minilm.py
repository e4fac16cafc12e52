"""The embedded default: all-MiniLM-L6-v2, quantised, on ONNX Runtime."""

import logging
import os
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from memory_mcp.backends.embedder import EmbedderUnavailableError, Role, Vectors

log = logging.getLogger(__name__)

HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
HUB_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
WEIGHTS, VOCABULARY = "onnx/model_quantized.onnx", "tokenizer.json"

MAX_TOKENS = 256
RETRY_SECONDS = 300
# A download that hangs may hold up calls only this long after it began, and never again.
DOWNLOAD_PATIENCE_SECONDS = 5


class MiniLM:
    """Downloads the model once, and loads it, in the background."""

    model = "all-MiniLM-L6-v2-int8"

    def __init__(self, appetite: int = 64) -> None:
        self.appetite = appetite
        self._changed = threading.Condition()
        self._loading = threading.Lock()
        self._encoder: _Encoder | None = None
        self._failure: str | None = None
        self._attempted: float | None = None
        self._downloading = False
        self._closed = False

    def warm_up(self) -> None:
        with self._changed:
            now = time.monotonic()
            if self._attempted is None or (self._failure and now - self._attempted > RETRY_SECONDS):
                self._attempted, self._failure = now, None
                threading.Thread(target=self._load, name="load-model", daemon=True).start()

    def embed(self, texts: Sequence[str], role: Role, wait: float) -> Vectors:
        encoder = self._encoder or self._wait_for_encoder(wait)
        # One text at a time: padding would cost more than batching saves on a CPU, and with
        # dynamic quantisation a text's vector would depend on the others in its batch.
        return np.stack([encoder.encode(text) for text in texts])

    def check(self) -> str:
        return self.model

    def close(self) -> None:
        # Python must not shut down while another thread is inside the runtime's native code.
        with self._loading:
            self._closed = True
            if self._encoder:
                self._encoder.abandon()

    def _wait_for_encoder(self, wait: float) -> "_Encoder":
        self.warm_up()
        deadline = time.monotonic() + wait
        with self._changed:
            while not (self._encoder or self._failure):
                patience = (self._attempted or 0) + DOWNLOAD_PATIENCE_SECONDS
                left = (min(deadline, patience) if self._downloading else deadline) - time.monotonic()
                if left <= 0:
                    break
                self._changed.wait(left)
            if self._encoder:
                return self._encoder
            state = self._failure or f"is still {'downloading' if self._downloading else 'loading'}"
        raise EmbedderUnavailableError(f"Keywords only: the embedding model {HUB_MODEL} {state}.")

    def _load(self) -> None:
        try:
            folder = model_folder()
            if not is_downloaded():
                self._set_downloading(True)
                _download()
                self._set_downloading(False)
            with self._loading:
                self._encoder = None if self._closed else _Encoder(folder)
        except Exception as error:  # noqa: BLE001 - the hub and the runtime share no base class.
            log.warning("The embedding model is unavailable: %s", error)
            self._failure = (
                "could not be downloaded from huggingface.co, which is needed once"
                if self._downloading
                else f"could not be loaded; delete {model_folder().parents[1]} to download it again"
            )
        finally:
            self._set_downloading(False)

    def _set_downloading(self, downloading: bool) -> None:
        with self._changed:
            self._downloading = downloading
            self._changed.notify_all()


def model_folder() -> Path:
    """Return the model's place in the hub's cache. Asking the hub's client costs a slow import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{HUB_MODEL.replace('/', '--')}", "snapshots", HUB_REVISION)


def is_downloaded() -> bool:
    return all((model_folder() / name).is_file() for name in (WEIGHTS, VOCABULARY))


def _download() -> None:
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    constants.HF_HUB_DISABLE_TELEMETRY = True
    disable_progress_bars()
    for name in (VOCABULARY, WEIGHTS):
        hf_hub_download(HUB_MODEL, name, revision=HUB_REVISION, token=False)


class _Encoder:
    def __init__(self, folder: Path) -> None:
        # The runtime starts reporting to its makers as it is imported, unless this is set.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # With one thread, a text is embedded on its caller's thread and at its caller's priority.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # The last level is for convolutions, and only slows loading.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            str(folder / WEIGHTS), options, providers=["CPUExecutionProvider"]
        )
        self._abandoned = False
        self._tokenizer = Tokenizer.from_file(str(folder / VOCABULARY)).compile()
        self._truncation = Truncation(MAX_TOKENS)

    def encode(self, text: str) -> Vectors:
        if self._abandoned:
            raise EmbedderUnavailableError("Keywords only: the server is shutting down.")
        # No token is near 20 characters long on average, so this cuts nothing that would be kept.
        encoding = self._tokenizer.encode(text[: MAX_TOKENS * 20], padding=None, truncation=self._truncation)
        ids = np.array([encoding.ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.float32(np.linalg.norm(vector))

    def abandon(self) -> None:
        self._abandoned = True
