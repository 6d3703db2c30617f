import gzip
import json
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat, wavfile

import mindspore.dataset as ds

IMAGE = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
PIXELS, SOUND = IMAGE.tolist(), np.array([0, 32767], np.int16)


def write(root, contents):
    for name, content in contents.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".wav":
            wavfile.write(path, 8000, content)
        elif path.suffix == ".mat":
            savemat(path, content)
        elif isinstance(content, np.ndarray):
            Image.fromarray(content).save(path, "PNG")  # lossless, whatever the name says
        else:
            content = json.dumps(content) if isinstance(content, dict) else content
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def rows(dataset):
    return [[value.tolist() for value in row] for row in dataset.create_tuple_iterator(num_epochs=1, output_numpy=True)]


def idx(stem, suffix="", pack=bytes):
    return {
        f"{stem}-images-idx3-ubyte{suffix}": pack(struct.pack(">4I2B", 2051, 1, 1, 2, 5, 6)),
        f"{stem}-labels-idx1-ubyte{suffix}": pack(struct.pack(">2IB", 2049, 1, 7)),
    }


DIGIT, PLANES, RGB = [[[[5], [6]]], 7], bytes([1] * 1024 + [2] * 1024 + [3] * 1024), [[[1, 2, 3]] * 32] * 32
NOTE = {
    "image_id": 1,
    "bbox": [1, 2, 3, 4],
    "category_id": 7,
    "iscrowd": 0,
    "segmentation": [[1, 2], [3]],
    "caption": "c",
}
COCO = {"a.jpg": IMAGE, "c.json": {"images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2}], "annotations": [NOTE]}}
VOC = {
    "JPEGImages/a.jpg": IMAGE,
    "SegmentationClass/a.png": IMAGE,
    "ImageSets/Main/train.txt": "a\r\n",
    "ImageSets/Segmentation/train.txt": "a\n",
    "Annotations/a.xml": "<a><object><name>x</name><difficult>1</difficult><bndbox><xmin>1</xmin><ymin>2</ymin>"
    "<xmax>4</xmax><ymax>8</ymax></bndbox></object></a>",
}
QUESTION = {"question": "q", "answers": [{"text": "t", "answer_start": 3}]}
DECODED, TRAIN = {"decode": True}, {"usage": "train"}
# The reader, its options, its files, and the one row that they hold. Each runs in the folder of its files.
READERS = [
    ("Mnist", {}, idx("t10k"), DIGIT),
    ("FashionMnist", TRAIN, idx("train", ".gz", gzip.compress), DIGIT),
    ("KMnist", {}, idx("train") | idx("train", ".gz", gzip.compress), DIGIT),
    ("EMnist", {"name": "digits"}, idx("emnist-digits-test"), DIGIT),
    ("QMnist", {}, idx("xnist") | {"xnist-labels-idx1-ubyte": struct.pack(">5I", 3074, 1, 2, 7, 9)}, DIGIT),
    ("Cifar10", {}, {"data_batch_1.bin": b"\4" + PLANES}, [RGB, 4]),
    ("Cifar100", {}, {"test.bin": b"\4\5" + PLANES}, [RGB, 4, 5]),
    ("STL10", {}, {"train_X.bin": bytes(27648), "train_y.bin": b"\3"}, [[[[0] * 3] * 96] * 96, 2]),
    ("SVHN", {}, {"test_32x32.mat": {"X": IMAGE[..., None], "y": [[10]]}}, [PIXELS, 0]),
    ("USPS", {}, {"usps": "3" + " 1:1" * 256}, [[[[255]] * 16] * 16, 2]),
    ("Semeion", {}, {"semeion.data": "1 " * 256 + "0 1"}, [[[1] * 16] * 16, 1]),
    (
        "ImageFolder",
        DECODED,
        {"a/.DS_Store": "x", ".git/x.png": IMAGE, "b/1.PNG": IMAGE, "b/notes.txt": "x"},
        [PIXELS, 1],
    ),
    ("ImageFolder", {"class_indexing": {"b": 5}, "decrypt": lambda _: b"\1"}, {"a/1": "x", "b/1": "x"}, [[1], 5]),
    ("Caltech256", DECODED, {"001.a/1.jpg": IMAGE}, [PIXELS, 0]),
    ("SUN397", DECODED, {"ClassName.txt": "/a/x\n/b/y\n", "b/y/sun_1.jpg": IMAGE}, [PIXELS, 1]),
    ("Food101", DECODED | TRAIN, {"meta/train.txt": "pie/1", "images/pie/1.jpg": IMAGE}, [PIXELS, "pie"]),
    ("RenderedSST2", DECODED, {"valid/negative/1.png": IMAGE}, [PIXELS, 0]),
    ("Omniglot", DECODED, {"images_background/A/c/1.png": IMAGE}, [PIXELS, 0]),
    (
        "CelebA",
        DECODED | {"extensions": [".jpg"]},
        {"list_attr_celeba.txt": "1\nA B\n1.JPG -1  1\n", "1.JPG": IMAGE},
        [PIXELS, [0, 1]],
    ),
    (
        "Flickr",
        DECODED | {"annotation_file": "t"},
        {"t": "1.jpg#0\ta\n1.jpg#1\tb", "1.jpg": IMAGE},
        [PIXELS, ["a", "b"]],
    ),
    (
        "SBU",
        DECODED,
        {
            "SBU_captioned_photo_dataset_urls.txt": "http://static.flickr.com/1/2.jpg",
            "SBU_captioned_photo_dataset_captions.txt": "c",
            "sbu_images/m_1_2.jpg": IMAGE,
        },
        [PIXELS, "c"],
    ),
    (
        "Flowers102",
        DECODED | TRAIN,
        {"imagelabels.mat": {"labels": [3, 4]}, "setid.mat": {"trnid": [2]}, "jpg/image_00002.jpg": IMAGE},
        [PIXELS, 3],
    ),
    (
        "Coco",
        DECODED | {"annotation_file": "c.json", "extra_metadata": True},
        COCO,
        [PIXELS, [[1, 2, 3, 4]], [[7]], [[0]]],
    ),
    ("Coco", DECODED | {"annotation_file": "c.json", "task": "Stuff"}, COCO, [PIXELS, [[1, 2], [3, -1]], [[0]]]),
    ("VOC", DECODED, VOC, [PIXELS, PIXELS]),
    ("VOC", DECODED | {"task": "Detection"}, VOC, [PIXELS, [[1, 2, 3, 6]], [[0]], [[1]], [[0]]]),
    (
        "Cityscapes",
        DECODED | {"task": "polygon"},
        {"leftImg8bit/train/x/x_leftImg8bit.png": IMAGE, "gtFine/train/x/x_gtFine_polygons.json": "{}"},
        [PIXELS, "{}"],
    ),
    ("DIV2K", DECODED, {"DIV2K_train_HR/1.png": IMAGE, "DIV2K_train_LR_bicubic/X2/1x2.png": IMAGE}, [PIXELS, PIXELS]),
    *[
        (name, TRAIN, {"train.csv": '1,a,"b,c"'}, ["1", "a", "b,c"])
        for name in ("AGNews", "AmazonReview", "DBpedia", "SogouNews")
    ],
    ("LSUN", DECODED, {"tower_val/1.jpg": IMAGE}, [PIXELS, 0]),
    ("Places365", DECODED | {"usage": "val"}, {"places365_val.txt": "a.jpg 4", "val_256/a.jpg": IMAGE}, [PIXELS, 4]),
    (
        "LFW",
        DECODED | TRAIN,
        {"lfw-names.txt": "A 1\nB 1", "peopleDevTrain.txt": "1\nB 1", "lfw_funneled/B/B_0001.jpg": IMAGE},
        [PIXELS, 1],
    ),
    (
        "WIDERFace",
        DECODED | TRAIN,
        {
            "wider_face_split/wider_face_train_bbx_gt.txt": "a.jpg\n1\n0 1 2 3 4 5 6 7 8 9",
            "WIDER_train/images/a.jpg": IMAGE,
        },
        [PIXELS, [[0, 1, 2, 3]], *([n] for n in (4, 5, 6, 8, 9, 7))],
    ),
    (
        "KITTI",
        DECODED,
        {
            "data_object_image_2/training/image_2/1.png": IMAGE,
            "data_object_label_2/training/label_2/1.txt": "Car" + " 1" * 14,
        },
        [PIXELS, [[0]], *([[1] * n] for n in (1, 1, 1, 4, 3, 3, 1))],
    ),
    ("YahooAnswers", TRAIN, {"train.csv": "1,a,b,c"}, ["1", "a", "b", "c"]),
    ("YelpReview", TRAIN, {"train.csv": "1,a"}, ["1", "a"]),
    ("PennTreebank", TRAIN, {"ptb.train.txt": "a\n\n"}, ["a"]),
    ("WikiText", TRAIN, {"wiki.train.tokens": " \n"}, [" "]),
    ("EnWik9", {}, {"enwik9": "\n"}, [""]),
    ("SST2", {}, {"train.tsv": "sentence\tlabel\na b\t1\n"}, ["a b", "1"]),
    ("CoNLL2000", TRAIN, {"train.txt": "a N B\nb V I\n\n"}, [["a", "b"], ["N", "V"], ["B", "I"]]),
    ("UDPOS", {"usage": "valid"}, {"en-ud-tag.v2.dev.txt": "a\tN\tB"}, [["a"], ["N"], ["B"]]),
    (
        "SQuAD",
        TRAIN,
        {"train-v1.1.json": {"data": [{"paragraphs": [{"context": "c", "qas": [QUESTION]}]}]}},
        ["c", "q", ["t"], [3]],
    ),
    ("Multi30k", TRAIN, {"training/train.en": "a", "training/train.de": "b"}, ["a", "b"]),
    ("IMDB", TRAIN, {"train/pos/1.txt": "good", "train/neg/.keep": ""}, ["good", 1]),
    ("YesNo", {}, {"1_0.wav": SOUND}, [[[0, 1]], 8000, [1, 0]]),
    ("LJSpeech", {}, {"metadata.csv": "x|A|a", "wavs/x.wav": SOUND}, [[[0, 1]], 8000, "A", "a"]),
    ("SpeechCommands", {}, {"cat/ab_nohash_2.wav": SOUND}, [[[0, 1]], 8000, "cat", "ab", 2]),
    (
        "CMUArctic",
        {},
        {"cmu_us_aew_arctic/etc/txt.done.data": '( arctic_a1 "Hi." )', "cmu_us_aew_arctic/wav/arctic_a1.wav": SOUND},
        [[[0, 1]], 8000, "Hi.", "a1"],
    ),
    (
        "LibriTTS",
        {},
        {"dev-clean/1/2/1_2.trans.tsv": "1_2_3\tA\ta", "dev-clean/1/2/1_2_3.wav": SOUND},
        [[[0, 1]], 8000, "A", "a", 1, 2, "1_2_3"],
    ),
]


def untidy(contents, keeps_spaces):
    """As Windows leaves a folder, with blank lines at the ends of its text files."""
    ending = "\r\n\r\n" if keeps_spaces else "\r\n \r\n"
    clutter = {str(Path(name).with_name(stray)): b"\xff" for name in contents for stray in ("Thumbs.db", "._a.jpg")}
    return clutter | {
        name: "\ufeff" + content.replace("\n", "\r\n") + ending if isinstance(content, str) else content
        for name, content in contents.items()
    }


@pytest.mark.parametrize("tidy", [True, False])
@pytest.mark.parametrize(("name", "options", "contents", "expected"), READERS, ids=[case[0] for case in READERS])
def test_folders(tmp_path, monkeypatch, name, options, contents, expected, tidy):
    tidy |= name == "EnWik9"  # its blank lines are rows
    write(tmp_path, contents if tidy else untidy(contents, name in ("PennTreebank", "WikiText", "Multi30k", "IMDB")))
    monkeypatch.chdir(tmp_path)
    dataset = getattr(ds, f"{name}Dataset")(".", **options)
    assert rows(dataset) == [expected] and len(dataset) == 1


def test_files(tmp_path):
    entry = {"source": str(tmp_path / "a.png"), "usage": "TRAIN", "annotation": [{"name": "z"}, {"name": "b"}]}
    write(
        tmp_path,
        {
            "a.png": IMAGE,
            "manifest": entry,
            "clue": {"id": 1, "sentence": "s"},
            "1.txt": "a\n\nb\r\n",
            "2.txt": "c",
            "only/1": "d",
            "only/desktop.ini": "e",
        },
    )
    assert rows(ds.ManifestDataset(tmp_path / "manifest", decode=True)) == [[PIXELS, [1, 0]]]
    assert rows(ds.CLUEDataset(tmp_path / "clue", "IFLYTEK", "test")) == [[1, "s"]]
    assert sorted(rows(ds.TextFileDataset(tmp_path / "*.txt"))) == [["a"], ["b"], ["c"]]
    assert rows(ds.TextFileDataset(tmp_path / "*.txt", shuffle=False, num_shards=2, shard_id=1)) == [["c"], ["a"]]
    assert rows(ds.TextFileDataset(tmp_path / "only" / "*")) == [["d"]]
    lines = ds.LineReader(tmp_path / "1.txt")
    assert (lines.len(), lines.readline(3)) == (3, "b")


@pytest.mark.parametrize("content", ['a,b\n1,"x,y"\n,z\n', '\ufeffa,b\r\n\r\n1.0,"x,y"\r\n,\r\n,z'])
def test_csv_as_people_save_it(tmp_path, content):
    write(tmp_path, {"t.csv": content})
    dataset = ds.CSVDataset(tmp_path / "t.csv", column_defaults=[9, ""], shuffle=False, cache=ds.DatasetCache(1))
    assert (dataset.get_col_names(), rows(dataset), len(dataset)) == (["a", "b"], [[1, "x,y"], [9, "z"]], 2)


@pytest.mark.parametrize(
    ("contents", "reader", "message"),
    [
        ({"t.csv": "a\nx"}, lambda root: ds.CSVDataset(root / "t.csv", ",", [0]), r"line 2 of .*t\.csv"),
        ({"t.csv": "a\n1,2"}, lambda root: ds.CSVDataset(root / "t.csv"), r"line 2 of .*t\.csv has 2 fields"),
        ({"t.txt": b"\xff\xfe"}, lambda root: ds.TextFileDataset(root / "t.txt"), r"t\.txt is not UTF-8"),
        (
            {"a/bad.jpg": ""},
            lambda root: ds.ImageFolderDataset(root).map(ds.vision.Decode()),
            r"bad\.jpg is not an image",
        ),
        ({"test_batch.bin": "x"}, ds.Cifar10Dataset, r"test_batch\.bin has 1 bytes"),
        ({"t.csv": 'a,b\n1,"x\n2,y\n'}, lambda root: ds.CSVDataset(root / "t.csv"), "check its quotes"),
        ({"t.csv": "a\n1.5"}, lambda root: ds.CSVDataset(root / "t.csv", ",", [0]), "not a whole number"),
        ({"metadata.csv": "x|A|a\ny|B"}, ds.LJSpeechDataset, r"line 2 of .*metadata\.csv has 2 fields"),
        (
            {"training/train.en": "a\nb", "training/train.de": "a"},
            lambda root: ds.Multi30kDataset(root, "train"),
            "same number of lines",
        ),
        ({}, ds.MnistDataset, "has no files"),
    ],
)
def test_bad_files_are_named(tmp_path, contents, reader, message):
    write(tmp_path, contents)
    with pytest.raises(RuntimeError, match=message):
        rows(reader(tmp_path))


def test_synthetic_rows():
    fake = ds.FakeImageDataset(3, (2, 2, 3), shuffle=False)
    assert rows(fake) == rows(fake) and fake.output_shapes() == [[2, 2, 3], []]
    schema = ds.Schema()
    schema.from_json({"columns": {"x": {"type": "float32", "shape": [2]}}, "numRows": 4})
    random_rows = ds.RandomDataset(schema=schema)
    assert (len(rows(random_rows)), random_rows.output_shapes(), random_rows.output_types()) == (4, [[2]], [np.float32])
