"""Input pipelines: sources, the operations chained on them, and iterators."""

from mindspore import _routes, context
from mindspore.dataset import config, samplers, transforms, vision
from mindspore.dataset._pipeline.batching import BatchDataset, BatchInfo, BucketBatchByLengthDataset
from mindspore.dataset._pipeline.dataset import Dataset
from mindspore.dataset._pipeline.iterators import DictIterator, Iterator, TupleIterator
from mindspore.dataset._pipeline.mapping import MapDataset
from mindspore.dataset._pipeline.nodes import (
    ConcatDataset,
    FilterDataset,
    FixedOrderDataset,
    ProjectDataset,
    RenameDataset,
    RepeatDataset,
    ShuffleDataset,
    SkipDataset,
    TakeDataset,
    ZipDataset,
)  # fmt: skip
from mindspore.dataset._pipeline.python_sources import GeneratorDataset, NumpySlicesDataset, PaddedDataset
from mindspore.dataset._pipeline.sources import MappableDataset, SourceDataset
from mindspore.dataset._pipeline.sync import SyncWaitDataset
from mindspore.dataset._readers.corpora import (
    AGNewsDataset,
    AmazonReviewDataset,
    CoNLL2000Dataset,
    DBpediaDataset,
    EnWik9Dataset,
    IMDBDataset,
    Multi30kDataset,
    PennTreebankDataset,
    SogouNewsDataset,
    SQuADDataset,
    SST2Dataset,
    UDPOSDataset,
    WikiTextDataset,
    YahooAnswersDataset,
    YelpReviewDataset,
)  # fmt: skip
from mindspore.dataset._readers.faces_and_places import (
    KITTIDataset,
    LFWDataset,
    LSUNDataset,
    Places365Dataset,
    WIDERFaceDataset,
)
from mindspore.dataset._readers.image_folders import (
    Caltech256Dataset,
    CelebADataset,
    FlickrDataset,
    Flowers102Dataset,
    Food101Dataset,
    ImageFolderDataset,
    ManifestDataset,
    OmniglotDataset,
    RenderedSST2Dataset,
    SBUDataset,
    SUN397Dataset,
)  # fmt: skip
from mindspore.dataset._readers.packed_images import (
    Cifar10Dataset,
    Cifar100Dataset,
    EMnistDataset,
    FashionMnistDataset,
    KMnistDataset,
    MnistDataset,
    QMnistDataset,
    SemeionDataset,
    STL10Dataset,
    SVHNDataset,
    USPSDataset,
)  # fmt: skip
from mindspore.dataset._readers.records import MindDataset, TFRecordDataset
from mindspore.dataset._readers.scenes import CityscapesDataset, CocoDataset, DIV2KDataset, VOCDataset
from mindspore.dataset._readers.sounds import (
    CMUArcticDataset,
    LibriTTSDataset,
    LJSpeechDataset,
    SpeechCommandsDataset,
    YesNoDataset,
)  # fmt: skip
from mindspore.dataset._readers.synthetic import FakeImageDataset, RandomDataset
from mindspore.dataset._readers.texts import CLUEDataset, CSVDataset, LineReader, TextFileDataset
from mindspore.dataset.cache import DatasetCache
from mindspore.dataset.callback import DSCallback, WaitedDSCallback
from mindspore.dataset.graph import GraphData, OutputFormat, SamplingStrategy
from mindspore.dataset.samplers import (
    DistributedSampler,
    IterSampler,
    PKSampler,
    RandomSampler,
    Sampler,
    SequentialSampler,
    Shuffle,
    SubsetRandomSampler,
    SubsetSampler,
    WeightedRandomSampler,
)  # fmt: skip
from mindspore.dataset.schema import Schema

# MindSpore's bases by kind of data; here every source has every method.
VisionBaseDataset = TextBaseDataset = AudioBaseDataset = UnionBaseDataset = Dataset
ImageFolderDatasetV2 = ImageFolderDataset  # its name before 1.0


def zip(datasets: tuple[Dataset, ...]) -> Dataset:
    """Put the datasets' columns side by side, for as many rows as the shortest has."""
    return ZipDataset(datasets)


_routes.connect(__name__)
