"""The operations of AutoAugment and its successors, and the learned policies (Cubuk et al., 2019)."""

import numpy as np

from msjax.data import color, geometry

OPERATIONS = (
    "Identity", "ShearX", "ShearY", "TranslateX", "TranslateY", "Rotate", "Brightness", "Color", "Contrast",
    "Sharpness", "Posterize", "Solarize", "AutoContrast", "Equalize",
)  # fmt: skip

# A line is two steps, each an operation, its probability in tenths, and its level from 0 to 9.
_POLICIES = {
    "imagenet": """
        Posterize 4 8 Rotate 6 9, Solarize 6 5 AutoContrast 6 0, Equalize 8 0 Equalize 6 0, Posterize 6 7 Posterize 6 6,
        Equalize 4 0 Solarize 2 4, Equalize 4 0 Rotate 8 8, Solarize 6 3 Equalize 6 0, Posterize 8 5 Equalize 10 0,
        Rotate 2 3 Solarize 6 8, Equalize 6 0 Posterize 4 6, Rotate 8 8 Color 4 0, Rotate 4 9 Equalize 6 0,
        Equalize 0 0 Equalize 8 0, Invert 6 0 Equalize 10 0, Color 6 4 Contrast 10 8, Rotate 8 8 Color 10 2,
        Color 8 8 Solarize 8 7, Sharpness 4 7 Invert 6 0, ShearX 6 5 Equalize 10 0, Color 4 0 Equalize 6 0,
        Equalize 4 0 Solarize 2 4, Solarize 6 5 AutoContrast 6 0, Invert 6 0 Equalize 10 0, Color 6 4 Contrast 10 8,
        Equalize 8 0 Equalize 6 0""",
    "cifar10": """
        Invert 1 0 Contrast 2 6, Rotate 7 2 TranslateX 3 9, Sharpness 8 1 Sharpness 9 3, ShearY 5 8 TranslateY 7 9,
        AutoContrast 5 0 Equalize 9 0, ShearY 2 7 Posterize 3 7, Color 4 3 Brightness 6 7, Sharpness 3 9 Brightness 7 9,
        Equalize 6 0 Equalize 5 0, Contrast 6 7 Sharpness 6 5, Color 7 7 TranslateX 5 8, Equalize 3 0 AutoContrast 4 0,
        TranslateY 4 3 Sharpness 2 6, Brightness 9 6 Color 2 8, Solarize 5 2 Invert 0 0, Equalize 2 0 AutoContrast 6 0,
        Equalize 2 0 Equalize 6 0, Color 9 9 Equalize 6 0, AutoContrast 8 0 Solarize 2 8, Brightness 1 3 Color 7 0,
        Solarize 4 5 AutoContrast 9 0, TranslateY 9 9 TranslateY 7 9, AutoContrast 9 0 Solarize 8 3,
        Equalize 8 0 Invert 1 0, TranslateY 7 9 AutoContrast 9 0""",
    "svhn": """
        ShearX 9 4 Invert 2 0, ShearY 9 8 Invert 7 0, Equalize 6 0 Solarize 6 6, Invert 9 0 Equalize 6 0,
        Equalize 6 0 Rotate 9 3, ShearX 9 4 AutoContrast 8 0, ShearY 9 8 Invert 4 0, ShearY 9 5 Solarize 2 6,
        Invert 9 0 AutoContrast 8 0, Equalize 6 0 Rotate 9 3, ShearX 9 4 Solarize 3 3, ShearY 8 8 Invert 7 0,
        Equalize 9 0 TranslateY 6 6, Invert 9 0 Equalize 6 0, Contrast 3 3 Rotate 8 4, Invert 8 0 TranslateY 0 2,
        ShearY 7 6 Solarize 4 8, Invert 6 0 Rotate 8 4, ShearY 3 7 TranslateX 9 3, ShearX 1 6 Invert 6 0,
        Solarize 7 2 TranslateY 6 7, ShearY 8 4 Invert 8 0, ShearX 7 9 TranslateY 8 3, ShearY 8 5 AutoContrast 7 0,
        ShearX 7 2 Invert 1 0""",
}
_ENHANCERS = {
    "Brightness": color.brightness,
    "Color": color.saturation,
    "Contrast": color.contrast,
    "Sharpness": color.sharpness,
}
_PLAIN = {
    "Identity": np.asarray,
    "AutoContrast": color.auto_contrast,
    "Equalize": color.equalize,
    "Invert": color.invert,
}


def policy(name: str) -> list[list[tuple[str, float, float]]]:
    """Pairs of steps, each (operation, probability, strength)."""
    pairs = (pair.split() for pair in _POLICIES[name].split(","))
    return [[(words[i], int(words[i + 1]) / 10, int(words[i + 2]) / 9) for i in (0, 3)] for words in pairs]


def augment(
    image: np.ndarray, operation: str, strength: float, wide: bool, method: str, fill: geometry.Fill
) -> np.ndarray:
    """One operation at a `strength` from -1 to 1; `wide` uses the larger ranges of TrivialAugment."""
    if operation in _PLAIN:
        return _PLAIN[operation](image)  # type: ignore[operator]
    if operation in _ENHANCERS:
        return _ENHANCERS[operation](image, 1 + strength * (0.99 if wide else 0.9))
    if operation == "Posterize":
        return color.posterize(image, 8 - round(abs(strength) * (6 if wide else 4)))
    if operation == "Solarize":
        return color.solarize(image, 255 * (1 - abs(strength)), 255)
    if operation == "Rotate":
        return geometry.rotate(image, strength * (135 if wide else 30), method, False, None, fill)
    along = np.array([operation.endswith("X"), operation.endswith("Y")]) * strength
    if operation.startswith("Shear"):
        return geometry.affine(image, 0, (0, 0), 1, np.degrees(along * (0.99 if wide else 0.3)).tolist(), method, fill)
    reach = 32 if wide else 150 / 331 * np.array(geometry.size_of(image)[::-1])
    return geometry.affine(image, 0, np.trunc(along * reach).tolist(), 1, (0, 0), method, fill)
