"""Classifies a photograph with pretrained ResNet-18, and checks the logits against ONNX Runtime's.

Run it as `python -m examples.classify [PHOTO]`. The weights come from Hugging Face.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from PIL import Image, ImageOps
from skimage import data

import opreg
from examples.networks import export, resnet


def as_input(photo: Image.Image) -> NDArray[np.float32]:
    """Return the middle of the photograph as a batch of one, scaled as the network was trained."""
    upright = ImageOps.exif_transpose(photo).convert("RGB")
    square = ImageOps.fit(upright, (224, 224), Image.Resampling.BICUBIC, bleed=0.025)
    pixels = (np.asarray(square) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return pixels.transpose(2, 0, 1)[None].astype(np.float32)


def classify(model: Path, photo: Image.Image) -> tuple[dict[str, float], float]:
    """Return the three likeliest labels, and the largest difference from ONNX Runtime's logits."""
    feeds = {"image": as_input(photo)}
    logits = opreg.interop.onnx.load(model).run(feeds)["result"]
    (theirs,) = onnxruntime.InferenceSession(model).run(None, feeds)
    # timm's repository has no list of ImageNet's classes.
    config = json.loads(Path(hf_hub_download("microsoft/resnet-50", "config.json")).read_bytes())
    (chances,) = opreg.ops.softmax(logits)
    best = {config["id2label"][str(i)]: float(chances[i]) for i in np.argsort(-chances)[:3]}
    return best, float(abs(logits - theirs).max())


def main() -> None:
    """Classify the photograph named on the command line, or else one of a cat."""
    photo = Image.open(sys.argv[1]) if sys.argv[1:] else Image.fromarray(data.chelsea())
    with TemporaryDirectory() as folder:
        best, difference = classify(export(resnet(18), Path(folder, "resnet18.onnx")), photo)
    for label, chance in best.items():
        print(f"{chance:6.1%}  {label}")
    print(f"The logits are within {difference:.1e} of ONNX Runtime's.")


if __name__ == "__main__":
    main()
