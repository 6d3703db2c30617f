"""Checkpoint files, read and written one tensor at a time."""

from msjax.checkpoint.ckpt import read_ckpt, write_ckpt
from msjax.checkpoint.files import CheckpointError
from msjax.checkpoint.pytorch import match_state_dict
from msjax.checkpoint.pytorch_files import read_pytorch
from msjax.checkpoint.safe_tensors import read_safetensors, write_safetensors
from msjax.checkpoint.trees import load, load_into, save
