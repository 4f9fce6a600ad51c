"""Runs in the agent's Python. Each line of input is a picture in Base64; the answer lists its words."""

import base64
import importlib
import json
import sys


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr
    engine = importlib.import_module("rapidocr").RapidOCR()
    for line in sys.stdin:
        found, words = engine(base64.b64decode(line)), []
        for text, corners in zip(found.txts, found.boxes, strict=True) if found.txts else ():
            xs, ys = zip(*corners.tolist(), strict=True)
            words.append([text, min(xs), min(ys), max(xs), max(ys)])
        print(json.dumps(words), file=answers, flush=True)


if __name__ == "__main__":
    main()
