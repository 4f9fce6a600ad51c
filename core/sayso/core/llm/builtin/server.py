"""The child process: reads one line of JSON, prints the server's address, and serves until stdin closes.

The system closes that pipe however the parent ends, so the server cannot be left behind. On Windows the
parent's job object sees to that.
"""

import ctypes
import json
import os
import signal
import sys
import threading

_PR_SET_PDEATHSIG = 1
_AS_MANY_AS_FIT = -1
_CPU_BATCH = 128
"""Progress is reported, and Stop is noticed, after each batch of this many tokens."""


def main() -> None:
    if sys.platform == "linux":
        # Loading holds the interpreter's lock, so the thread below cannot act until the model is loaded.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    config = json.loads(sys.stdin.readline())
    if sys.platform != "win32":  # There no library could load while a thread reads the input.
        threading.Thread(target=_exit_with_parent, daemon=True).start()

    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = config["gguf"]
    params.chat_template = config["template"]
    params.n_ctx = config["context"]
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [config["key"]]
    params.ui = False
    params.endpoint_slots = False
    params.slot_save_path = config["prompts"]
    params.n_gpu_layers = _AS_MANY_AS_FIT
    if all(device["name"] == "CPU" for device in xllamacpp.get_device_info()):
        params.n_batch = params.n_ubatch = _CPU_BATCH
    params.verbosity = 1  # errors only
    # By default, remembered prompts may take 8 GB on top of the model.
    params.cache_ram_mib = 512
    params.n_ctx_checkpoints = 4
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    threading.Event().wait()


def _exit_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    main()
