"""Image transforms. Images are (H, W, C) arrays or Pillow images."""

from mindspore.dataset.vision._base import Border, ImageTensorOperation, Inter
from mindspore.dataset.vision._colors import (
    AdjustBrightness, AdjustContrast, AdjustGamma, AdjustHue, AdjustSaturation, AdjustSharpness, AutoContrast, Equalize,
    GaussianBlur, Grayscale, Invert, Posterize, RandomAdjustSharpness, RandomAutoContrast, RandomColor,
    RandomColorAdjust, RandomEqualize, RandomGrayscale, RandomInvert, RandomLighting, RandomPosterize, RandomSharpness,
    RandomSolarize, Solarize,
)  # fmt: skip
from mindspore.dataset.vision._convert import (
    HWC2CHW, ConvertColor, ConvertMode, Decode, HsvToRgb, LinearTransformation, Normalize, NormalizePad, Rescale,
    RgbToHsv, ToNumpy, ToPIL, ToTensor, ToType,
)  # fmt: skip
from mindspore.dataset.vision._frames import (
    CenterCrop, Crop, FiveCrop, HorizontalFlip, Pad, PadToSize, RandomCrop, RandomCropDecodeResize,
    RandomHorizontalFlip, RandomResize, RandomResizedCrop, RandomVerticalFlip, Resize, ResizedCrop, SliceMode,
    SlicePatches, TenCrop, VerticalFlip,
)  # fmt: skip
from mindspore.dataset.vision._warps import Affine, Perspective, RandomAffine, RandomPerspective, RandomRotation, Rotate
from mindspore.dataset.vision._boxes import (
    BoundingBoxAugment, RandomCropWithBBox, RandomHorizontalFlipWithBBox, RandomResizedCropWithBBox,
    RandomResizeWithBBox, RandomVerticalFlipWithBBox, ResizeWithBBox,
)  # fmt: skip
from mindspore.dataset.vision._files import (
    ImageReadMode, encode_jpeg, encode_png, get_image_num_channels, get_image_size, read_file, read_image, write_file,
    write_jpeg, write_png,
)  # fmt: skip
from mindspore.dataset.vision._mixing import CutMixBatch, CutOut, Erase, ImageBatchFormat, MixUp, MixUpBatch, RandomErasing
from mindspore.dataset.vision._policies import (
    AutoAugment, AutoAugmentPolicy, RandAugment, RandomSelectSubpolicy, TrivialAugmentWide, UniformAugment,
)  # fmt: skip
